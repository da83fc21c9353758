about: The youngest victim is the task that the job must be near, so the other one goes.
nodes: [{name: n1, resources: {gpu: 8}, labels: {zone: a}}]
jobs:
  - {name: other, resources: {gpu: 4}}
  - {name: cache, at: 1, labels: {app: cache}, resources: {gpu: 4}}
  - {name: web, at: 5, priority: 5, resources: {gpu: 4}, near: [{key: zone, selector: {app: cache}}]}
expect:
  binds: {web: {5: 1}}
  evictions: {other: {5: 1}}
