about: The argument max caps what a job asks for.
config:
  actions: allocate, preempt
  tiers: [{plugins: [{name: cooldown, arguments: {max: 2m}}]}]
nodes: [{name: n1, resources: {gpu: 1}}]
jobs:
  - {name: greedy, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 1w}}
  - {name: high, at: 10, priority: 9, resources: {gpu: 1}}
expect:
  binds: {high: {120: 1}}
  evictions: {greedy: {120: 1}}
