about: A job that does not fit holds no later job back, and a tie goes to the smallest node name.
nodes: [{name: b, resources: {gpu: 2}}, {name: a, resources: {gpu: 2}}]
jobs:
  - {name: huge, priority: 9, resources: {gpu: 3}}
  - {name: small, resources: {gpu: 1}}
expect:
  binds: {huge: {}, small: {0: 1}}
  nodes: {small: [a]}
  waiting: {huge: gpu}
