about: Siblings share their parent's cap, and the end of one's job wakes the other's.
nodes: [{name: n1, resources: {gpu: 16}}]
quotas: [{name: org, max: {gpu: 4}}, {name: a, parent: org}, {name: b, parent: org}]
jobs:
  - {name: first, quota: a, resources: {gpu: 4}, runtime: 100}
  - {name: second, at: 10, quota: b, resources: {gpu: 4}}
expect:
  binds: {second: {100: 1}}
