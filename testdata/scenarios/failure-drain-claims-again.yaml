about: The node that a drained job has claimed is drained too, so it claims the third.
until: 1h
nodes: [{name: a, copies: 3, resources: {gpu: 4}}]
jobs:
  - {name: x, resources: {gpu: 4}, grace: 30}
  - {name: g, at: 70, resources: {gpu: 4}}
events: [{at: 60, drainNode: a-0}, {at: 65, drainNode: a-1}]
expect:
  binds: {x: {0: 1, 90: 1}, g: {}}
  evictions: {x: {60: 1}}
