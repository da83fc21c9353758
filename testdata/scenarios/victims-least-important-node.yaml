about: Two victims of low priority are better than one of higher priority, and among equals fewer are better.
nodes:
  - {name: a, resources: {gpu: 4}, labels: {id: a}}
  - {name: b, resources: {gpu: 4}, labels: {id: b}}
  - {name: c, resources: {gpu: 4}, labels: {id: c}}
jobs:
  - {name: one, priority: 2, resources: {gpu: 4}, nodeSelector: {id: a}}
  - {name: four, copies: 4, priority: 1, resources: {gpu: 1}, nodeSelector: {id: b}}
  - {name: two, copies: 2, priority: 1, resources: {gpu: 2}, nodeSelector: {id: c}}
  - {name: high, at: 10, priority: 9, resources: {gpu: 4}}
expect:
  nodes: {high: [c]}
  evictions: {two: {10: 2}}
