about: A job that is requeued whole may start again at once, with a task that was waiting.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
- {setNode: {name: n0, resources: {gpu: 3}}}
- {setNode: {name: n1, resources: {gpu: 2}}}
- {setNode: {name: n2, resources: {gpu: 4}}}
- {setJob: {name: j0, minAvailable: 1, tasks: 3, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: 10m}}}
- {setJob: {name: j1, priority: 2, resources: {gpu: 1}}}
- {setJob: {name: j2, priority: 1, tasks: 3, resources: {gpu: 1}}}
- {setJob: {name: j3, priority: 1, tasks: 3, resources: {gpu: 1}}}
- {cycle: {}}
- {wake: true}
- {setJob: {name: j4, priority: 1, tasks: 2, resources: {gpu: 1}}}
- {setNode: {name: n3, resources: {gpu: 1}}}
- {cycle: {}}
