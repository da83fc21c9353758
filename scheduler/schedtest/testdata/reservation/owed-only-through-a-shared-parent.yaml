about: A parent's guarantee does not count against a reservation below the same parent.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 5, gpu: 7}}}
  - {setQuota: {name: p1, min: {cpu: 0}}}
  - {setQuota: {name: q0, parent: p1, min: {gpu: 2}}}
  - {setQuota: {name: q1, parent: p1, min: {gpu: 2}}}
  - {setQuota: {name: q2, parent: p1, min: {gpu: 3}, lend: false}}
  - {setQuota: {name: q3, min: {gpu: 1}}}
  - {setJob: {name: j0, quota: q1, resources: {gpu: 1}}}
  - {setJob: {name: j4}}
  - {setJob: {name: j5, quota: q0, resources: {cpu: 1, gpu: 2}}}
  - {setJob: {name: j6, quota: q1, resources: {gpu: 1}}}
  - {setJob: {name: j1029, quota: q0, priority: 3, resources: {cpu: 1, gpu: 2}}}
  - {cycle: {}}

