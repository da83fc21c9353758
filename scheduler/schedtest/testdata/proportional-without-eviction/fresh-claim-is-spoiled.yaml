about: A claim that a later commit of its own plan spoils is reviewed at once.
config: {actions: allocate, tiers: [{plugins: [{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
- {setNode: {name: n1, resources: {cpu: 3, gpu: 3}}}
- {setNode: {name: n2, resources: {cpu: 3, gpu: 3}, taints: [{key: special, value: "yes"}]}}
- {setQuota: {name: p0, max: {cpu: 2}}}
- {setQuota: {name: q0, parent: p0, min: {cpu: 1}}}
- {setQuota: {name: q1, parent: p0, min: {cpu: 2}}}
- {setQuota: {name: q2, parent: p0, min: {cpu: 2}}}
- {setJob: {name: j1, quota: q0, groups: [{name: b, resources: {cpu: 1}}]}}
- {setJob: {name: j2, quota: q2, resources: {cpu: 1, gpu: 1}, tolerations: [{key: special}]}}
- {setJob: {name: j3, quota: q1, resources: {cpu: 1, gpu: 1}, tolerations: [{key: special}]}}
- {setJob: {name: j4, groups: [{resources: {cpu: 1, gpu: 1}}, {name: b, resources: {cpu: 1, gpu: 1}}]}}
- {cycle: {}}
- {setJob: {name: j6, quota: q1, resources: {cpu: 1, gpu: 1}}}
- {report: {outcome: leaving, pick: 3}}
- {setJob: {name: j8, groups: [{resources: {gpu: 1}, tolerations: [{key: special}]}, {name: b, resources: {gpu: 1}, tolerations: [{key: special}]}]}}
- {setJob: {name: j9, quota: q1, priority: 3, resources: {cpu: 1}, tolerations: [{key: special}]}}
- {cycle: {silent: true}}
