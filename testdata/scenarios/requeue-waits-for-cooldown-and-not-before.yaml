about: A cooldown and a not-before time each protect an overdue job, and a bad annotation opts a job out.
config:
  actions: allocate, requeue
  tiers: [{plugins: [{name: expectedruntime}, {name: cooldown}]}]
nodes: [{name: n1, resources: {gpu: 3}}]
jobs:
  - {name: cooling, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: 10, volcano.sh/cooldown-time: 100}}
  - {name: delayed, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: 10, kai.scheduler/requeue-not-before: "1970-01-01T00:05:00Z"}}
  - {name: garbled, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: soon}}
  - {name: high, copies: 3, at: 20, priority: 9, resources: {gpu: 1}}
expect:
  binds: {high: {100: 1, 300: 1}}
  evictions: {cooling: {100: 1}, delayed: {300: 1}}
  warnings: [expected-runtime]
