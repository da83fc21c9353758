about: A victim moves to a device that the taker does not get.
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 2}, labels: {rack: r1}, devices: [gpu]}}
  - {setNode: {name: n1, resources: {gpu: 4}, labels: {block: b0, host: n1, rack: r0}, devices: [gpu]}}
  - {setJob: {name: j0, share: {gpu: 0.25}}}
  - {setJob: {name: j2, tasks: 2, share: {gpu: 1}, topology: {levels: [rack], preferred: rack}}}
  - {setJob: {name: j5, tasks: 3, resources: {gpu: 1}, topology: {levels: [block, rack, host], required: host, preferred: host}}}
  - {cycle: {}}

