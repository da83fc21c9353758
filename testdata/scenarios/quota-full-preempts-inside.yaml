about: A job at its quota's cap is not gated if it can preempt inside that quota.
nodes: [{name: n1, resources: {gpu: 8}}]
quotas: [{name: team, max: {gpu: 2}}]
jobs:
  - {name: low, quota: team, resources: {gpu: 2}, grace: 20}
  - {name: high, at: 10, quota: team, priority: 9, resources: {gpu: 2}}
expect:
  binds: {high: {30: 1}, low: {0: 1}}
  evictions: {low: {10: 1}}
