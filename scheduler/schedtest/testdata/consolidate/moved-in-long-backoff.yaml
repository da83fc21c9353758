about: A job is moved while its binds have failed for longer than a claim lasts. It keeps the claims of the move.
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 3, gpu: 8}}}
  - {setNode: {name: n1, resources: {cpu: 8, gpu: 4}}}
  - {setJob: {name: j1, priority: 1, tasks: 2, resources: {gpu: 1}}}
  - {setJob: {name: j3, priority: 1, tasks: 2, resources: {cpu: 3, gpu: 1}}}
  - {failBinds: {node: n0}}
  - {setJob: {name: j5, priority: 2, resources: {cpu: 2, gpu: 3}}}
  - {drain: {for: 20m0s}}
