about: A new reserved job wakes the one that was refused for the old.
config: {actions: allocate, tiers: [{plugins: [{name: reservation, arguments: {backfillOrder: shortest}}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
- {setNode: {name: n0, resources: {cpu: 3, gpu: 6}}}
- {setNode: {name: n1, resources: {gpu: 4}}}
- {setNode: {name: n2, resources: {cpu: 7, gpu: 5}}}
- {setJob: {name: j0, tasks: 2, resources: {cpu: 2, gpu: 2}}}
- {setJob: {name: j3, at: -1m0s, tasks: 4, resources: {gpu: 3}}}
- {setJob: {name: j6, resources: {cpu: 3}}}
- {cycle: {}}
- {setJob: {name: j8, priority: 3, tasks: 2, resources: {gpu: 2}}}
- {cycle: {}}
