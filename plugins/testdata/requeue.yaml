about: Equal priority is not enough.
config:
  actions: allocate, requeue
  tiers: [{plugins: [{name: expectedruntime}]}]
  configurations: [{name: Requeue, arguments: {allowEqualPriority: false}}]
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: overdue, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: "60"}}
  - {name: peer, at: 1, resources: {gpu: 1}}
expect: {binds: {peer: {}}}
---
about: Unless the action allows it.
config:
  actions: allocate, requeue
  tiers: [{plugins: [{name: expectedruntime}]}]
  configurations: [{name: Requeue, arguments: {allowEqualPriority: true}}]
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: overdue, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: "60"}}
  - {name: peer, at: 1, resources: {gpu: 1}}
expect: {binds: {peer: {60: 1}}, evictions: {overdue: {60: 1}}}
