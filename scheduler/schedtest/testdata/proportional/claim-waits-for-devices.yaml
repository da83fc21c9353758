about: A node gets devices while it has more claims than those.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 5}}}
  - {setNode: {name: n1, resources: {gpu: 5}, devices: [gpu]}}
  - {setQuota: {name: q0}}
  - {setJob: {name: j0, groups: [{name: b, resources: {gpu: 2}}]}}
  - {setJob: {name: j1, groups: [{name: b, tasks: 3, share: {gpu: 0.25}}]}}
  - {setJob: {name: j2, quota: q0, groups: [{tasks: 2, resources: {gpu: 2}}, {name: b, resources: {gpu: 1}}]}}
  - {cycle: {}}
  - {setJob: {name: j5, groups: [{tasks: 2, resources: {gpu: 1}}, {name: b, share: {gpu: 0.4}}]}}
  - {setJob: {name: j7, quota: q0, priority: 3, groups: [{tasks: 2, share: {gpu: 0.6}}, {name: b, resources: {gpu: 1}}]}}
  - {cycle: {}}
  - {setNode: {name: n0, resources: {gpu: 5}, devices: [gpu], unhealthy: {gpu: [2]}}}
  - {cycle: {}}

