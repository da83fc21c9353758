about: An extra that has room only outside its slice says so.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n2, resources: {gpu: 1}, labels: {block: b1, host: n2, rack: r1}}}
  - {setJob: {name: j7, groups: [{tasks: 2, resources: {gpu: 1}, minAvailable: 1, topology: {levels: [block, rack, host], preferred: host, patience: 1m0s}}], topology: {levels: [rack], preferred: rack, patience: 1m0s, slices: [{level: rack, size: 2}]}}}
  - {setNode: {name: n6, resources: {gpu: 1}, labels: {block: b0, host: n6, rack: r0}}}
  - {cycle: {}}

