about: a gang's claims go when their nodes are no longer in one domain
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: ageing, arguments: {step: 5m}}, {name: reservation}, {name: cdp}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 8}, labels: {block: b0, host: n0, rack: r1}}}
  - {setNode: {name: n2, resources: {gpu: 5}, labels: {block: b0, host: n2, rack: r0}}}
  - {setJob: {name: j0, groups: [{name: b, resources: {gpu: 2}}]}}
  - {setJob: {name: j3, resources: {gpu: 1}}}
  - {setJob: {name: j4, priority: 1, groups: [{}, {name: b, tasks: 3, resources: {gpu: 3}}], topology: {levels: [block, rack, host], required: block, preferred: host, patience: 1m0s, slices: [{level: block, size: 2}]}}}
  - {cycle: {}}
  - {advance: 9m59s}
  - {cycle: {}}
  - {setNode: {name: n2, resources: {gpu: 8}, labels: {block: b1, host: n2, rack: r0}}}
  - {cycle: {}}
