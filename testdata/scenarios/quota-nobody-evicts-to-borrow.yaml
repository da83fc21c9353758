about: High priority does not let a job preempt in order to go beyond its quota's entitlement.
nodes: [{name: n1, resources: {gpu: 4}}, {name: n2, labels: {pool: closed}, cordoned: true, resources: {gpu: 2}}]
quotas: [{name: a, min: {gpu: 2}}, {name: b, min: {gpu: 2}, max: {gpu: 2}}]
jobs:
  - {name: ours, quota: a, resources: {gpu: 1}}
  - {name: theirs, quota: b, resources: {gpu: 1}, runtime: 100}
  - {name: keeps-demand-up, quota: b, resources: {gpu: 2}, nodeSelector: {pool: closed}}
  - {name: greedy, at: 10, quota: a, priority: 9, resources: {gpu: 3}}
expect:
  binds: {greedy: {100: 1}}
