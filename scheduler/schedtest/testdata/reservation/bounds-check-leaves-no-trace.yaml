about: checking the bounds without shortcuts changes no reason
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 4, gpu: 2}}}
  - {setNode: {name: n2, resources: {gpu: 2}}}
  - {setNode: {name: n3, resources: {cpu: 6, gpu: 5}}}
  - {setQuota: {name: q0}}
  - {setQuota: {name: q2, min: {gpu: 11}}}
  - {setQuota: {name: q3, min: {gpu: 5}}}
  - {setJob: {name: j1, quota: q2, tasks: 2, resources: {cpu: 2, gpu: 1}}}
  - {setJob: {name: j2, quota: q3, tasks: 2, resources: {cpu: 2, gpu: 2}}}
  - {setJob: {name: j3, quota: q2, priority: 2, tasks: 3, resources: {gpu: 1}}}
  - {cycle: {}}
  - {advance: 15m0s}
  - {setJob: {name: j6, resources: {gpu: 2}, annotations: {volcano.sh/cooldown-time: 5m}}}
  - {setNode: {name: n2, resources: {gpu: 6}}}
  - {setJob: {name: j1027, quota: q0, priority: 2, resources: {gpu: 2}}}
  - {setJob: {name: j1033, quota: q0, priority: 2, resources: {gpu: 2}}}
  - {cycle: {}}
