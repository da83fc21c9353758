about: A job that never ends may start in room that the reserved job does not need, and in no other.
config:
  actions: allocate
  tiers: [{plugins: [{name: reservation}]}]
nodes: [{name: n1, resources: {gpu: 8}}]
jobs:
  - {name: holder, resources: {gpu: 4}, runtime: 100, annotations: {kai.scheduler/expected-runtime: 100}}
  - {name: reserved, at: 1, resources: {gpu: 6}, runtime: 50, annotations: {kai.scheduler/expected-runtime: 50}}
  - {name: endless, copies: 2, at: 2, resources: {gpu: 2}}
expect:
  binds: {reserved: {100: 1}, endless: {2: 1, 150: 1}}
