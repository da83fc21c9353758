about: Whether a cooldown holds a job does not depend on who was asked about before.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 2}}}
  - {setNode: {name: n3, resources: {gpu: 1}}}
  - {setQuota: {name: q1, min: {gpu: 2}}}
  - {setJob: {name: j3, quota: q1, minAvailable: 2, groups: [{}, {name: b, tasks: 3, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 30s}}]}}
  - {setJob: {name: j4, tasks: 2, resources: {gpu: 1}}}
  - {cycle: {}}
  - {report: {outcome: finished}}
  - {advance: 29s}
  - {setJob: {name: j7, priority: 1, tasks: 2, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 30s}}}
  - {setJob: {name: j8, quota: q1, groups: [{name: b, tasks: 2, resources: {gpu: 1}}]}}
  - {cycle: {}}
