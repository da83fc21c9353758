about: A job that is evicted below its minimum may outrank a claim in the same plan.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n0, resources: {gpu: 3}}}
  - {setQuota: {name: q0}}
  - {setJob: {name: j0, resources: {gpu: 1}}}
  - {setJob: {name: j1, quota: q0, tasks: 0, resources: {gpu: 1}}}
  - {setTask: {job: j1, id: t0}}
  - {cycle: {}}
  - {removeJob: j0}
  - {setJob: {name: j2, quota: q0, priority: 3, minAvailable: 1, tasks: 0, resources: {gpu: 1}}}
  - {setTask: {job: j2, id: t0}}
  - {setTask: {job: j2, id: t1}}
  - {setJob: {name: j3, quota: q0, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j6, tasks: 0, resources: {gpu: 1}}}
  - {setTask: {job: j6, id: t0}}
  - {setTask: {job: j6, id: t1}}
  - {cycle: {}}
