about: A job cannot preempt its way within its entitlement to outrank another quota's claim.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
- {setNode: {name: n0, resources: {gpu: 4, memory: 6G}}}
- {setNode: {name: n1, resources: {gpu: 4, memory: 6G}}}
- {setNode: {name: n2, resources: {gpu: 5, memory: 6G}}}
- {setNode: {name: n3, resources: {memory: 6G}}}
- {setQuota: {name: q0, weight: 2}}
- {setJob: {name: j0, quota: q0, priority: 2, resources: {gpu: 4, memory: 2G}}}
- {setJob: {name: j1, quota: q0, tasks: 4, resources: {memory: 1G}}}
- {setJob: {name: j2, tasks: 2, resources: {gpu: 3, memory: 4G}}}
- {setJob: {name: j3, at: -2m0s, quota: q0, resources: {memory: 4G}}}
- {setJob: {name: j6, tasks: 4, resources: {memory: 3G}}}
- {drain: {slow: true, grace: 30s}}
