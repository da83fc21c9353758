about: A preview between two cycles does not change when cooldowns are known to have ended.
config: {actions: "allocate, preempt, reclaim, requeue", tiers: [{plugins: [{name: cdp, arguments: {default: 10s, max: 1m}}, {name: nominatednode, arguments: {timeout: 1m}}, {name: expectedruntime}, {name: resource-strategy-fit, arguments: {sra: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, labels: {block: b0, rack: r1}}}
  - {setQuota: {name: p0}}
  - {setJob: {name: j0, groups: [{name: b}]}}
  - {cycle: {}}
  - {advance: 1m0s}
  - {setJob: {name: j6, groups: [{name: b}], topology: {levels: [block, rack], preferred: rack, patience: 1m0s}}}
  - {cycle: {}}

