about: With all of a job's own victims gone, the idle GPUs make the filter refuse. One of them and a victim of reclaim make room.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 3, gpu: 3}}}
  - {setNode: {name: n2, resources: {cpu: 5, gpu: 3}}}
  - {setQuota: {name: q0, min: {cpu: 7}}}
  - {setJob: {name: j2, resources: {cpu: 1}}}
  - {setJob: {name: j5, groups: [{name: b, tasks: 2, resources: {cpu: 1, gpu: 1}}]}}
  - {setJob: {name: j8, quota: q0, minAvailable: 2, groups: [{resources: {cpu: 1}}, {name: b, tasks: 2, resources: {gpu: 1}}]}}
  - {cycle: {}}
  - {setJob: {name: j9, quota: q0, priority: 2, resources: {cpu: 2}}}
  - {cycle: {}}
