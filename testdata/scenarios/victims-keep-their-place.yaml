about: An evicted job waits with its first submit time, and runs from its beginning.
nodes: [{name: n1, resources: {gpu: 1}}]
jobs:
  - {name: first, resources: {gpu: 1}, runtime: 100}
  - {name: second, at: 5, resources: {gpu: 1}}
  - {name: high, at: 50, priority: 9, resources: {gpu: 1}, runtime: 10}
expect:
  binds: {first: {0: 1, 60: 1}, second: {160: 1}}
  evictions: {first: {50: 1}}
