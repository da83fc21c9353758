about: a claim outlasts another that must go in any case
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 5}, devices: [gpu], unhealthy: {gpu: [3]}}}
  - {setQuota: {name: q0, min: {gpu: 7}}}
  - {setQuota: {name: q1}}
  - {setJob: {name: j0, minAvailable: 1, tasks: 0, share: {gpu: 0.75}, grace: 11m40s}}
  - {setTask: {job: j0, id: t0}}
  - {setTask: {job: j0, id: t1}}
  - {setJob: {name: j3, quota: q0, groups: [{tasks: 0, share: {gpu: 1}}, {name: b, tasks: 0, resources: {gpu: 2}}]}}
  - {setTask: {job: j3, id: t0}}
  - {setTask: {job: j3, id: t1, group: b}}
  - {setJob: {name: j4, quota: q1, tasks: 0, share: {gpu: 0.75}}}
  - {setTask: {job: j4, id: t0}}
  - {cycle: {}}
  - {setJob: {name: j6, quota: q1, resources: {gpu: 1}}}
  - {setQuota: {name: q1, min: {gpu: 16}}}
  - {cycle: {}}
  - {wake: true}
  - {cycle: {}}
