about: With allowEqualPriority, overdue jobs of one priority take turns.
until: 200
config:
  actions: allocate, requeue
  tiers: [{plugins: [{name: expectedruntime}]}]
  configurations: [{name: requeue, arguments: {allowEqualPriority: true}}]
nodes: [{name: n1, resources: {gpu: 1}}]
jobs: [{name: turn, copies: 3, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: 1m}}]
expect:
  binds: {turn-0: {0: 1, 180: 1}, turn-1: {60: 1}, turn-2: {120: 1}}
  evictions: {turn-0: {60: 1}, turn-1: {120: 1}, turn-2: {180: 1}}
