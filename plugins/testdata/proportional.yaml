about: The older keys work, with fractions of a core, and equality passes.
config: {tiers: [{plugins: [{name: predicates, arguments: {predicate.ProportionalEnable: true, predicate.resources: gpu, predicate.resources.gpu.cpu: 2.5}}]}]}
nodes: [{name: n, resources: {cpu: 8, memory: 8G, gpu: 2}}]
jobs: [{name: j, resources: {cpu: 3, memory: 6G}}]
expect: {binds: {j: {0: 1}}}
---
about: One millicore more is refused.
config: {tiers: [{plugins: [{name: predicates, arguments: {predicate.ProportionalEnable: true, predicate.resources: gpu, predicate.resources.gpu.cpu: 2.5}}]}]}
nodes: [{name: n, resources: {cpu: 8, memory: 8G, gpu: 2}}]
jobs: [{name: j, resources: {cpu: 3001m}}]
expect: {waiting: {j: proportional}}
---
about: So is one byte more than the default ratio leaves.
config: {tiers: [{plugins: [{name: predicates, arguments: {predicate.ProportionalEnable: true, predicate.resources: gpu, predicate.resources.gpu.cpu: 2.5}}]}]}
nodes: [{name: n, resources: {cpu: 8, memory: 8G, gpu: 2}}]
jobs: [{name: j, resources: {memory: 6000000001}}]
expect: {waiting: {j: proportional}}
---
about: Its switch turns the filter off.
config: {tiers: [{plugins: [{name: predicates, enablePredicate: false, arguments: {predicate.ProportionalEnable: true, predicate.resources: gpu, predicate.resources.gpu.cpu: 2.5}}]}]}
nodes: [{name: n, resources: {cpu: 8, memory: 8G, gpu: 2}}]
jobs: [{name: j, resources: {cpu: 8}}]
expect: {binds: {j: {0: 1}}}
---
about: Both spellings may be on, and the stricter holds.
config: {tiers: [{plugins: [{name: predicates, arguments: {predicate.ProportionalEnable: true, predicate.resources: gpu, predicate.resources.gpu.cpu: 2.5}}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
nodes: [{name: n, resources: {cpu: 8, memory: 8G, gpu: 2}}]
jobs: [{name: j, resources: {cpu: 4}}]
expect: {waiting: {j: proportional}}
---
about: A reserve too large for 64 bits still refuses.
config: {tiers: [{plugins: [{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
nodes: [{name: n, resources: {cpu: 1P, memory: 4E, gpu: 18446744074}}]
jobs: [{name: j, resources: {memory: 1}}]
expect: {waiting: {j: proportional}}
---
about: A bind can make room, since a GPU in use keeps nothing.
config: {tiers: [{plugins: [{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
nodes: [{name: n, resources: {cpu: 2, memory: 8G, gpu: 2}}]
jobs:
  - {name: plain, resources: {cpu: 1}}
  - {name: train, at: 5, resources: {gpu: 1}}
expect: {binds: {plain: {5: 1}}}
---
about: Eviction can cure a refusal.
config: {tiers: [{plugins: [{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
nodes: [{name: n, resources: {cpu: 4, memory: 8G, gpu: 2}}]
jobs:
  - {name: low, resources: {cpu: 2}}
  - {name: high, at: 5, priority: 1, resources: {cpu: 2}}
expect: {binds: {high: {5: 1}}, evictions: {low: {5: 1}}}
