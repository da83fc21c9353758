about: The only idle node fails every bind. Once its backoffs have added up to a claim timeout, the job preempts on the healthy one.
until: 1h
nodes: [{name: a0, resources: {gpu: 4}, failBinds: true}, {name: b, resources: {gpu: 4}, labels: {x: y}}]
jobs:
  - {name: low, resources: {gpu: 4}, nodeSelector: {x: y}}
  - {name: hi, at: 10, priority: 10, resources: {gpu: 4}}
expect:
  evictions: {low: {1121: 1}}
