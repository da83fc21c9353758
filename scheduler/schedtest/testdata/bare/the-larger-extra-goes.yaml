about: a job is owed only once the larger of a peer's extras has gone
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n0, resources: {gpu: 2}}}
  - {setNode: {name: n1, resources: {gpu: 2}}}
  - {setNode: {name: n3, resources: {gpu: 2}}}
  - {setQuota: {name: q0, min: {gpu: 11}}}
  - {setQuota: {name: q1, min: {gpu: 3}}}
  - {setJob: {name: j0, tasks: 0, resources: {gpu: 2}}}
  - {setTask: {job: j0, id: t0}}
  - {setJob: {name: j3, quota: q0, priority: 2, minAvailable: 1, groups: [{resources: {gpu: 2}}, {name: b, resources: {gpu: 1}}]}}
  - {setJob: {name: j4, quota: q1, groups: [{name: b, resources: {gpu: 1}}]}}
  - {cycle: {}}
  - {setJob: {name: j8, quota: q0, priority: 2, groups: [{tasks: 0, resources: {gpu: 2}}, {name: b, tasks: 0, resources: {gpu: 1}}]}}
  - {setTask: {job: j8, id: t0}}
  - {setTask: {job: j8, id: t1, group: b}}
  - {cycle: {}}
