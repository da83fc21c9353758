about: A job that names an unknown quota waits, says so, and starts when the quota appears.
nodes: [{name: n1, resources: {gpu: 4}}]
jobs:
  - {name: early, quota: later, resources: {gpu: 1}}
  - {name: lost, quota: nowhere, resources: {gpu: 1}}
events: [{at: 40, setQuota: {name: later}}]
expect:
  binds: {early: {40: 1}, lost: {}}
  waiting: {lost: nowhere}
