about: A CPU job evicts to keep the GPUs' reserve whole, and leaves the GPU task whose eviction would raise it.
config:
  actions: allocate, preempt
  tiers:
    - plugins:
        - name: resource-strategy-fit
          arguments:
            proportional: {enable: true, resources: gpu, resourceProportion: {gpu.cpu: 8, gpu.memory: 0}}
nodes: [{name: n1, resources: {cpu: 16, gpu: 2}}]
jobs:
  - {name: light-gpu, priority: 1, resources: {cpu: 2, gpu: 1}}
  - {name: filler, at: 1, priority: 2, resources: {cpu: 6}}
  - {name: high, at: 10, priority: 9, resources: {cpu: 6}}
expect:
  binds: {high: {10: 1}}
  evictions: {filler: {10: 1}}
