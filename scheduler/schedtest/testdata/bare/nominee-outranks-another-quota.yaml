about: A job that has preempted does not take another quota's claim while its victim is leaving.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
- {setNode: {name: n0, resources: {gpu: 6}}}
- {setNode: {name: n1, resources: {gpu: 6}}}
- {setQuota: {name: q1}}
- {setJob: {name: j0, resources: {gpu: 2}}}
- {setJob: {name: j1, quota: q1, priority: 2, resources: {gpu: 1}}}
- {setJob: {name: j3, quota: q1, resources: {gpu: 2}}}
- {setJob: {name: j4, quota: q1, resources: {gpu: 4}}}
- {cycle: {}}
- {setJob: {name: j6, quota: q1, resources: {gpu: 2}}}
- {setJob: {name: j7, resources: {gpu: 3}}}
- {setJob: {name: j8, resources: {gpu: 1}}}
- {drain: {slow: true, grace: 30s}}
