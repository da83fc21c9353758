about: A nominated job can start sooner with a task of its other group.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n0, resources: {gpu: 3}}}
  - {setJob: {name: j0, groups: [{resources: {gpu: 1}}, {name: b, resources: {gpu: 1}}]}}
  - {setJob: {name: j2, minAvailable: 1, groups: [{resources: {gpu: 3}}, {name: b, resources: {gpu: 2}}]}}
  - {cycle: {}}
  - {removeJob: j0}
  - {drain: {slow: true}}
