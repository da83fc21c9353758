about: A nominated job takes room that appears elsewhere, and drops its claim.
nodes: [{name: n1, resources: {gpu: 8}}]
jobs:
  - {name: low, resources: {gpu: 8}, grace: 100}
  - {name: high, at: 10, priority: 9, resources: {gpu: 8}}
events: [{at: 20, setNode: {name: n2, resources: {gpu: 8}}}]
expect:
  binds: {high: {20: 1}, low: {0: 1, 110: 1}}
  evictions: {low: {10: 1}}
  nodes: {high: [n2], low: [n1]}
