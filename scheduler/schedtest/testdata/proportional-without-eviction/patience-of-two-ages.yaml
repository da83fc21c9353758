about: Two jobs are alike, but only one has run out of patience.
config: {actions: allocate, tiers: [{plugins: [{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n1, resources: {cpu: 7}}}
  - {setQuota: {name: q2}}
  - {setJob: {name: j2, quota: q2, priority: 1, tasks: 2, resources: {cpu: 1}, topology: {levels: [block, rack, host], preferred: rack, patience: 1m0s, slices: [{level: host, size: 2}]}}}
  - {cycle: {}}
  - {wake: true}
  - {setJob: {name: j1039, quota: q2, priority: 1, tasks: 2, resources: {cpu: 1}, topology: {levels: [block, rack, host], preferred: rack, patience: 1m0s, slices: [{level: host, size: 2}]}}}
  - {cycle: {}}
