about: Of two overdue jobs, the one with the larger overrun goes.
config:
  actions: allocate, requeue
  tiers: [{plugins: [{name: expectedruntime}]}]
nodes: [{name: n1, resources: {gpu: 2}}]
jobs:
  - {name: very-late, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: 10}}
  - {name: just-late, at: 5, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: 90}}
  - {name: high, at: 100, priority: 9, resources: {gpu: 1}}
expect:
  evictions: {very-late: {100: 1}}
