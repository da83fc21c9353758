about: Two quotas and the default one would evict each other in turn for ever, but for the circle rule.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setJob: {name: j125, quota: q0, resources: {cpu: 3}}}
  - {setNode: {name: n0, resources: {cpu: 10, gpu: 6}}}
  - {setNode: {name: n1, resources: {cpu: 7, gpu: 11}, taints: [{key: special, value: "yes"}]}}
  - {setQuota: {name: q0}}
  - {setQuota: {name: q1, min: {cpu: 12}}}
  - {setJob: {name: j131, groups: [{tasks: 2, resources: {cpu: 1}}, {name: b, tasks: 4, resources: {cpu: 1}}]}}
  - {setJob: {name: j117, quota: q0, priority: 2, resources: {gpu: 4}}}
  - {setJob: {name: j118, quota: q0, priority: 3, groups: [{resources: {cpu: 2}}, {name: b, resources: {cpu: 1, gpu: 3}}]}}
  - {setJob: {name: j3, quota: q0, resources: {cpu: 4}}}
  - {setJob: {name: j124, quota: q1, minAvailable: 1, tasks: 2, resources: {cpu: 1, gpu: 4}}}
  - {drain: {}}
