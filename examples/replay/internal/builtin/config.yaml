# Every reference plugin. elasticquota and nominatednode are always on.
actions: allocate, requeue, reclaim, preempt
tiers:
  - plugins:
      - name: cooldown
      - name: expectedruntime
      - name: reservation
      - name: resource-strategy-fit
        arguments:
          resources:
            nvidia.com/gpu: {type: MostAllocated, weight: 4}
            cpu: {type: LeastAllocated, weight: 1}
          sra:
            enable: true
            resources: nvidia.com/gpu
            weight: 10
          proportional:
            enable: true
            resources: nvidia.com/gpu
            resourceProportion: {nvidia.com/gpu.cpu: 7, nvidia.com/gpu.memory: 32}
