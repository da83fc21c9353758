about: a job wakes when a larger guarantee makes it owed without its own victims
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 7}}}
  - {setNode: {name: n1, resources: {gpu: 7}}}
  - {setNode: {name: n2, resources: {gpu: 4}}}
  - {setNode: {name: n4, resources: {gpu: 6}}}
  - {setQuota: {name: p0}}
  - {setQuota: {name: p1, parent: p0}}
  - {setJob: {name: j2, quota: q0, groups: [{resources: {gpu: 4}}, {name: b, resources: {gpu: 2}}]}}
  - {setJob: {name: j3, quota: q0, minAvailable: 2, tasks: 3, resources: {gpu: 4}}}
  - {setJob: {name: j4, quota: q1, tasks: 3, resources: {gpu: 3}}}
  - {setQuota: {name: q0, parent: p1, min: {gpu: 23}}}
  - {setJob: {name: j10, quota: q1, priority: 2, tasks: 2, resources: {gpu: 4}}}
  - {setQuota: {name: q1, min: {gpu: 9}}}
  - {cycle: {}}
  - {setQuota: {name: p0, min: {gpu: 1}, priority: 1}}
  - {cycle: {}}
