about: Jobs that are not preemptible never borrow.
nodes: [{name: n1, resources: {gpu: 8}}]
quotas: [{name: team, min: {gpu: 2}}]
jobs:
  - {name: pinned, copies: 3, quota: team, preemptible: false, resources: {gpu: 1}, runtime: 100}
  - {name: loose, quota: team, resources: {gpu: 4}}
expect:
  binds: {pinned: {0: 2, 100: 1}, loose: {0: 1}}
