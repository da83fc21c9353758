about: A task whose finish counted for nothing is set again, so its job needs more than it has claimed.
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: elasticquota, arguments: {history: 5m}}, {name: drf}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 6, gpu: 3}}}
  - {setNode: {name: n1, resources: {gpu: 3}}}
  - {setQuota: {name: q1}}
  - {setJob: {name: j2, quota: q1, groups: [{tasks: 0, resources: {cpu: 2}, minAvailable: 1}, {name: b, tasks: 0, resources: {gpu: 1}}]}}
  - {setTask: {job: j2, id: t0}}
  - {setTask: {job: j2, id: t1, group: b}}
  - {setTask: {job: j2, id: t2}}
  - {setJob: {name: j3, quota: q1, priority: 2, groups: [{tasks: 0, resources: {cpu: 1, gpu: 1}, minAvailable: 1}, {name: b, tasks: 0, resources: {gpu: 2}}]}}
  - {setTask: {job: j3, id: t0}}
  - {setTask: {job: j3, id: t1, group: b}}
  - {setTask: {job: j3, id: t2}}
  - {cycle: {}}
  - {setJob: {name: j4, groups: [{tasks: 0, resources: {cpu: 1}}, {name: b, tasks: 0, resources: {cpu: 1, gpu: 2}}]}}
  - {setTask: {job: j4, id: t0}}
  - {setTask: {job: j4, id: t1, group: b}}
  - {setNode: {name: n1, resources: {cpu: 6, gpu: 2}}}
  - {cycle: {}}
  - {failBinds: {node: n1}}
  - {report: {outcome: finished}}
  - {cycle: {}}
  - {setTask: {job: j3, id: t1, group: b}}
  - {cycle: {}}
