about: Preemption takes neither a job of equal priority nor one that is not preemptible.
nodes: [{name: n1, resources: {gpu: 2}}]
jobs:
  - {name: peer, priority: 5, resources: {gpu: 1}, runtime: 100}
  - {name: pinned, priority: 1, preemptible: false, resources: {gpu: 1}}
  - {name: new, at: 10, priority: 5, resources: {gpu: 1}}
expect:
  binds: {new: {100: 1}}
