about: A gang that is still short after the claim timeout is released whole.
nodes: [{name: n, copies: 2, resources: {gpu: 8}}]
jobs:
  - {name: gang, tasks: 2, resources: {gpu: 8}}
  - {name: other, at: 5, resources: {gpu: 8}}
events: [{at: 10, removeNode: n-1}]
expect:
  binds: {gang: {0: 2}, other: {610: 1}}
  evictions: {gang: {610: 1}}
