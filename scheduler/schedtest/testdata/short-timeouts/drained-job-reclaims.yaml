about: a job that is drained reclaims in the same plan
config: {actions: "allocate, preempt, reclaim, requeue", tiers: [{plugins: [{name: cdp, arguments: {default: 10s, max: 1m}}, {name: nominatednode, arguments: {timeout: 1m}}, {name: expectedruntime}, {name: resource-strategy-fit, arguments: {sra: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 2}}}
  - {setNode: {name: n1, resources: {gpu: 2}}}
  - {setQuota: {name: q1, min: {gpu: 3}}}
  - {setQuota: {name: q3, min: {gpu: 4}}}
  - {setJob: {name: j0, quota: q1, resources: {gpu: 1}}}
  - {setJob: {name: j1, tasks: 2, resources: {gpu: 1}}}
  - {setJob: {name: j2, quota: q1, priority: 2, minAvailable: 1, tasks: 2, resources: {gpu: 1}}}
  - {cycle: {}}
  - {advance: 9m59s}
  - {setNode: {name: n0, drain: {deadline: 9m59s}}}
  - {cycle: {}}
