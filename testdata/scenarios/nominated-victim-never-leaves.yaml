about: Once a victim has been leaving for the timeout, the job stops counting on it and evicts another.
until: 1h
config:
  actions: allocate, preempt
  tiers: [{plugins: [{name: nominatednode, arguments: {timeout: 2m}}]}]
nodes: [{name: n, copies: 2, resources: {gpu: 8}}]
jobs:
  - {name: stubborn, priority: 1, resources: {gpu: 8}, overstay: 1d}
  - {name: polite, priority: 2, resources: {gpu: 8}, grace: 5}
  - {name: high, at: 10, priority: 9, resources: {gpu: 8}}
expect:
  binds: {high: {135: 1}}
  evictions: {stubborn: {10: 1}, polite: {130: 1}}
