about: A gang that must evict two jobs anyway takes them from one rack, as it prefers.
nodes:
  - {name: a, copies: 2, resources: {gpu: 8}, labels: {rack: a}}
  - {name: b, copies: 2, resources: {gpu: 8}, labels: {rack: b}}
jobs:
  - {name: protected, preemptible: false, resources: {gpu: 8}, nodeSelector: {rack: a}}
  - {name: old, resources: {gpu: 8}, nodeSelector: {rack: b}}
  - {name: young-a, at: 30, resources: {gpu: 8}, nodeSelector: {rack: a}}
  - {name: young-b, at: 30, resources: {gpu: 8}, nodeSelector: {rack: b}}
  - {name: gang, at: 60, priority: 10, tasks: 2, resources: {gpu: 8}, topology: {preferred: rack}}
expect:
  nodes: {gang: [b-0, b-1]}
  evictions: {old: {60: 1}, young-b: {60: 1}}
