about: Nobody more is evicted so that a gang gets its preferred block.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n0, resources: {gpu: 6}, labels: {block: b0, rack: r1}}}
  - {setNode: {name: n1, resources: {gpu: 5}, labels: {rack: r0}}}
  - {setNode: {name: n2, resources: {gpu: 6}, labels: {block: b1, rack: r1}}}
  - {setQuota: {name: q0}}
  - {setJob: {name: j0, quota: q0, minAvailable: 1, tasks: 4, resources: {gpu: 2}}}
  - {setJob: {name: j2, tasks: 2, resources: {gpu: 2}, topology: {levels: [rack], required: rack, slices: [{level: rack, size: 2}]}}}
  - {cycle: {}}
  - {setJob: {name: j5, quota: q0, tasks: 3, resources: {gpu: 2}, topology: {levels: [block, rack], preferred: block}}}
  - {cycle: {}}

