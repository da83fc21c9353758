about: Binding a GPU task makes its node acceptable to a CPU job that was refused.
config:
  actions: allocate, preempt
  tiers:
    - plugins:
        - name: resource-strategy-fit
          arguments:
            proportional: {enable: true, resources: gpu, resourceProportion: {gpu.cpu: 8, gpu.memory: 0}}
nodes: [{name: n1, resources: {cpu: 16, gpu: 2}}]
jobs:
  - {name: cpu-only, resources: {cpu: 6}}
  - {name: light-gpu, at: 30, resources: {cpu: 2, gpu: 1}}
expect:
  binds: {cpu-only: {30: 1}, light-gpu: {30: 1}}
