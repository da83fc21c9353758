about: A job with fewer tasks than its minimum waits, and says so.
nodes: [{name: n1, resources: {gpu: 8}}]
jobs: [{name: partial, tasks: 2, minAvailable: 3, resources: {gpu: 1}}]
expect:
  binds: {partial: {}}
  waiting: {partial: incomplete}
