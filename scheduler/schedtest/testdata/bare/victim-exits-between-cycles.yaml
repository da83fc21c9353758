about: A victim exits after the claim timeout, before any cycle has seen that pass.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n0, resources: {cpu: 3}}}
  - {setNode: {name: n1, resources: {cpu: 2, gpu: 4}}}
  - {setQuota: {name: q0, min: {cpu: 6}}}
  - {setJob: {name: j1, quota: q0, resources: {cpu: 2, gpu: 1}}}
  - {setJob: {name: j2, priority: 1, resources: {cpu: 1, gpu: 1}}}
  - {drain: {grace: 11m40s}}
