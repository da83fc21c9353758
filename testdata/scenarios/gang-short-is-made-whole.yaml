about: A gang that loses a node keeps the rest of its room while it is made whole.
nodes: [{name: n, copies: 2, resources: {gpu: 8}}]
jobs:
  - {name: gang, tasks: 2, resources: {gpu: 8}}
  - {name: other, at: 5, resources: {gpu: 8}}
events:
  - {at: 10, removeNode: n-1}
  - {at: 100, setNode: {name: n-2, resources: {gpu: 8}}}
expect:
  binds: {gang: {0: 2, 100: 1}, other: {}}
