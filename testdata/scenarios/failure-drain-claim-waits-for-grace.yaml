about: A drained job's claim lasts for as long as its own task may take to stop.
until: 1h
nodes: [{name: a, copies: 2, resources: {gpu: 4}}]
jobs:
  - {name: x, resources: {gpu: 4}, grace: 30m}
  - {name: g, at: 70, resources: {gpu: 4}}
events: [{at: 60, drainNode: a-0}]
expect:
  binds: {x: {0: 1, 1860: 1}, g: {}}
  evictions: {x: {60: 1}}
