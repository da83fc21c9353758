about: A task that finishes, and a job that is removed, at the instant of a restart free their room once.
nodes: [{name: n1, resources: {gpu: 3}}]
jobs:
  - {name: done, resources: {gpu: 1}, runtime: 100}
  - {name: removed, resources: {gpu: 1}, grace: 20}
  - {name: elastic, tasks: 2, minAvailable: 1, resources: {gpu: 1}, runtime: 100}
  - {name: next, copies: 4, at: 1, resources: {gpu: 1}}
events: [{at: 100, removeJob: removed}, {at: 100, restart: true}, {at: 110, restart: true}]
expect:
  binds: {done: {0: 1}, elastic: {0: 1}, next: {100: 2, 120: 1}}
