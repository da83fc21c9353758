about: Jobs spread by default, and one that asks to be packed is.
config:
  actions: allocate
  tiers: [{plugins: [{name: resource-strategy-fit}]}]
nodes: [{name: n, copies: 3, resources: {cpu: 8}}]
jobs:
  - {name: first, resources: {cpu: 4}}
  - {name: spread, resources: {cpu: 2}}
  - {name: packed, resources: {cpu: 2}, annotations: {volcano.sh/resource-strategy-scoring-type: MostAllocated}}
expect:
  nodes: {first: [n-0], spread: [n-1], packed: [n-0]}
