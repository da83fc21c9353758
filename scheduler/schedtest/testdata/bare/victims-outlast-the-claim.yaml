about: Victims that exit one by one, more slowly than a claim lasts.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setJob: {name: j115, minAvailable: 2, groups: [{tasks: 4, resources: {gpu: 2}}, {name: b, resources: {gpu: 2}}]}}
  - {setNode: {name: n2, resources: {gpu: 10}}}
  - {cycle: {}}
  - {setJob: {name: j1, priority: 2, groups: [{name: b, tasks: 3, resources: {gpu: 3}}]}}
  - {setJob: {name: j3, priority: 1, tasks: 4, resources: {gpu: 2}}}
  - {drain: {slow: true, grace: 5m50s}}
