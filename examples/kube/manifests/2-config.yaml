apiVersion: v1
kind: ConfigMap
metadata:
  name: berth-config
  namespace: berth-system
data:
  # Read at start. To let it evict, add to the actions any of: requeue, reclaim, preempt.
  scheduler.yaml: |
    actions: allocate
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
  # Read again whenever it changes. A quota here replaces a Queue or an ElasticQuota of the same name.
  quotas.yaml: |
    quotas: []
