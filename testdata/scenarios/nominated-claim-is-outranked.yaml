about: A job of higher priority takes room that is held for a claim.
nodes: [{name: n1, resources: {gpu: 8}}]
jobs:
  - {name: low, resources: {gpu: 8}, grace: 60}
  - {name: middle, at: 10, priority: 5, resources: {gpu: 8}}
  - {name: top, at: 20, priority: 9, resources: {gpu: 8}, runtime: 30}
expect:
  binds: {top: {70: 1}, middle: {100: 1}}
  evictions: {low: {10: 1}}
