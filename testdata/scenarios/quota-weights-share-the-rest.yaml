about: What no guarantee covers is shared by weight, whatever the priorities.
nodes: [{name: n1, resources: {gpu: 8}}]
quotas: [{name: heavy, weight: 3}, {name: light, weight: 1}]
jobs:
  - {name: light, copies: 8, quota: light, priority: 9, resources: {gpu: 1}}
  - {name: heavy, copies: 8, quota: heavy, resources: {gpu: 1}}
expect:
  binds: {heavy: {0: 6}, light: {0: 2}}
