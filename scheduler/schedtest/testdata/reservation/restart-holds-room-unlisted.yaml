about: A gang restarts on its held room in the cycle in which another job reclaims beside it.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 6, gpu: 6}}}
  - {setQuota: {name: q0, min: {gpu: 1}}}
  - {setQuota: {name: q1}}
  - {setJob: {name: j0, quota: q1, resources: {cpu: 1}}}
  - {setJob: {name: j1, quota: q1, resources: {cpu: 2}}}
  - {setJob: {name: j2, quota: q0, resources: {cpu: 2, gpu: 1}, restartTogether: true}}
  - {cycle: {}}
  - {setJob: {name: j3, priority: 2, resources: {cpu: 2}}}
  - {report: {outcome: exited, job: j2}}
  - {cycle: {}}
