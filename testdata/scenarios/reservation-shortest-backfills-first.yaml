about: The reservation goes to the first job in order, and the gap to the shortest of the others.
config:
  actions: allocate
  tiers: [{plugins: [{name: reservation, arguments: {backfillOrder: shortest}}]}]
nodes: [{name: n1, resources: {gpu: 8}}]
jobs:
  - {name: holder, resources: {gpu: 4}, runtime: 100, annotations: {kai.scheduler/expected-runtime: 100}}
  - {name: reserved, at: 1, resources: {gpu: 8}, runtime: 500, annotations: {kai.scheduler/expected-runtime: 500}}
  - {name: longer, at: 2, resources: {gpu: 4}, runtime: 90, annotations: {kai.scheduler/expected-runtime: 90}}
  - {name: shorter, at: 2, resources: {gpu: 4}, runtime: 30, annotations: {kai.scheduler/expected-runtime: 30}}
expect:
  binds: {shorter: {2: 1}, reserved: {100: 1}, longer: {600: 1}}
