about: Jobs go by priority, then by submit time, then in the order of submission.
config: {actions: allocate}
nodes: [{name: n1, resources: {gpu: 1}}]
jobs:
  - {name: holder, resources: {gpu: 1}, runtime: 100}
  - {name: late, at: 20, resources: {gpu: 1}, runtime: 10}
  - {name: z-early, at: 10, resources: {gpu: 1}, runtime: 10}
  - {name: a-early, at: 10, resources: {gpu: 1}, runtime: 10}
  - {name: urgent, at: 30, priority: 1, resources: {gpu: 1}, runtime: 10}
expect:
  binds: {urgent: {100: 1}, z-early: {110: 1}, a-early: {120: 1}, late: {130: 1}}
