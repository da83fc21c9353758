about: Two jobs cannot take turns to preempt and outrank another quota's claim.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
- {setNode: {name: n0, resources: {cpu: 1, gpu: 3}}}
- {setNode: {name: n2, resources: {cpu: 3}}}
- {setQuota: {name: q1}}
- {setJob: {name: j1, quota: q1, priority: 1, resources: {cpu: 1, gpu: 1}}}
- {setJob: {name: j2, quota: q1, priority: 1, resources: {cpu: 1, gpu: 1}}}
- {setJob: {name: j4, resources: {gpu: 1}}}
- {setJob: {name: j5, resources: {cpu: 1, gpu: 1}}}
- {setJob: {name: j6, quota: q1, resources: {gpu: 1}}}
- {drain: {}}
