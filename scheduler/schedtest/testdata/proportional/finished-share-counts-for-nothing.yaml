about: Once the only share has finished, quotas count in whole devices again.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 1}}}
  - {setNode: {name: n1, resources: {gpu: 1}, devices: [gpu]}}
  - {setQuota: {name: q0, min: {gpu: 2}}}
  - {setQuota: {name: q2, min: {gpu: 1}}}
  - {setJob: {name: j0, quota: q2, resources: {gpu: 1}}}
  - {setJob: {name: j3, share: {gpu: 0.25}}}
  - {cycle: {}}
  - {report: {outcome: finished, job: j3, all: true}}
  - {setJob: {name: j6, quota: q0, tasks: 2, resources: {gpu: 1}}}
  - {cycle: {}}

