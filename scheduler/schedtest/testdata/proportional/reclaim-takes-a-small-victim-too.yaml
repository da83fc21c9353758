about: Reclaim leaves no victim that could outrank its claim without borrowing.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
- {setNode: {name: n0, resources: {gpu: 4}}}
- {setNode: {name: n1, resources: {gpu: 5}}}
- {setNode: {name: n2, resources: {gpu: 5}}}
- {setQuota: {name: q1}}
- {setQuota: {name: q2, min: {gpu: 15}}}
- {setJob: {name: j0, quota: q2, tasks: 3, resources: {gpu: 2}, annotations: {kai.scheduler/expected-runtime: 1s}}}
- {setJob: {name: j2, quota: q1, priority: 3, resources: {gpu: 2}}}
- {setJob: {name: j3, at: -3m0s, quota: q1, resources: {gpu: 3}}}
- {cycle: {}}
- {advance: 1s}
- {setJob: {name: j5, tasks: 2, resources: {gpu: 1}}}
- {setJob: {name: j6, quota: q2, priority: 1, tasks: 4, resources: {gpu: 1}}}
- {drain: {}}
