about: A new reserved job wakes the extra that was refused for the old.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}
steps:
- {setNode: {name: n2, resources: {cpu: 8, gpu: 8}}}
- {setQuota: {name: q0}}
- {setJob: {name: j0, minAvailable: 2, groups: [{resources: {gpu: 3}}, {name: b, tasks: 2}]}}
- {setJob: {name: j3, quota: q0, priority: 2, tasks: 2, resources: {cpu: 3}}}
- {setJob: {name: j4, quota: q0, priority: 2, groups: [{resources: {cpu: 3}}, {name: b, resources: {gpu: 1}}]}}
- {cycle: {}}
- {setJob: {name: j6, priority: 3, tasks: 2, resources: {cpu: 2}}}
- {cycle: {}}
