about: Only a job's minimum causes evictions, and its extras start as room appears.
nodes: [{name: n1, resources: {gpu: 4}}]
jobs:
  - {name: low, copies: 3, resources: {gpu: 1}, runtime: 100}
  - {name: elastic, at: 10, priority: 9, tasks: 4, minAvailable: 1, resources: {gpu: 1}}
expect:
  binds: {elastic: {10: 1, 100: 3}}
