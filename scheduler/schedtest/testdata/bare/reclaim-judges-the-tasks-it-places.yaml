about: The second pass of reclaim is for the very tasks that are nominated.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
- {setNode: {name: n0, resources: {gpu: 6}}}
- {setNode: {name: n1, resources: {gpu: 3}}}
- {setNode: {name: n2, resources: {gpu: 3}}}
- {setJob: {name: j0, tasks: 3, resources: {gpu: 1}}}
- {setJob: {name: j3, quota: q1, groups: [{tasks: 4, resources: {gpu: 1}}, {name: b, resources: {gpu: 3}}]}}
- {setQuota: {name: q1, min: {gpu: 10}}}
- {setJob: {name: j6, quota: q1, tasks: 2, resources: {gpu: 1}}}
- {cycle: {}}
- {setJob: {name: j9, quota: q1, minAvailable: 1, groups: [{resources: {gpu: 2}}, {name: b, resources: {gpu: 1}}]}}
- {cycle: {}}
