about: When no start can be computed, later jobs wait, but not behind a job that could never fit.
config:
  actions: allocate
  tiers: [{plugins: [{name: reservation}]}]
nodes: [{name: n1, resources: {gpu: 8}}]
jobs:
  - {name: impossible, resources: {gpu: 9}}
  - {name: unknown-length, resources: {gpu: 4}, runtime: 100}
  - {name: whole, at: 1, resources: {gpu: 8}, runtime: 50}
  - {name: small, at: 2, resources: {gpu: 1}, runtime: 5, annotations: {kai.scheduler/expected-runtime: 5}}
expect:
  binds: {unknown-length: {0: 1}, whole: {100: 1}, small: {150: 1}}
