apiVersion: v1
kind: ConfigMap
metadata:
  name: berth-config
  namespace: berth-system
data:
  # Read at start.
  scheduler.yaml: |
    actions: allocate, requeue, reclaim, preempt
    tiers:
      - plugins:
          - name: cdp
          - name: expectedruntime
          - name: resource-strategy-fit
            arguments:
              resourceStrategyFitWeight: 1
              resources:
                nvidia.com/gpu: {type: MostAllocated, weight: 2}
                cpu: {type: LeastAllocated, weight: 1}
              sra:
                enable: true
                resources: nvidia.com/gpu
                weight: 2
  # Read again whenever it changes.
  quotas.yaml: |
    quotas:
      - name: research
        min: {cpu: 32, memory: 128Gi, nvidia.com/gpu: 4}
        max: {nvidia.com/gpu: 16}
