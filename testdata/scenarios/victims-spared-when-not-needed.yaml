about: The first victim in order is spared when a later one is enough alone.
nodes: [{name: n1, resources: {gpu: 5}}]
jobs:
  - {name: tiny, priority: 1, resources: {gpu: 1}}
  - {name: large, priority: 2, resources: {gpu: 4}}
  - {name: high, at: 10, priority: 9, resources: {gpu: 4}}
expect:
  binds: {high: {10: 1}, tiny: {0: 1}}
  evictions: {large: {10: 1}}
