about: A claim that the job does not take still counts against its quota's min.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 5, gpu: 4}}}
  - {setNode: {name: n1, resources: {cpu: 2, gpu: 3}}}
  - {setNode: {name: n2, resources: {cpu: 4, gpu: 2}}}
  - {setQuota: {name: q0}}
  - {setQuota: {name: q2, min: {gpu: 3}}}
  - {setJob: {name: j0, quota: q1, priority: 1, resources: {gpu: 2}}}
  - {setJob: {name: j1, resources: {cpu: 1}}}
  - {setJob: {name: j2, resources: {cpu: 1, gpu: 1}}}
  - {setJob: {name: j3, quota: q2, resources: {gpu: 1}}}
  - {setJob: {name: j4, quota: q0, priority: 1, resources: {cpu: 1, gpu: 2}}}
  - {setJob: {name: j5, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j8, quota: q2, priority: 1, tasks: 0, resources: {cpu: 2, gpu: 1}}}
  - {setTask: {job: j8, id: t0}}
  - {setTask: {job: j8, id: t1}}
  - {setQuota: {name: q1}}
  - {cycle: {}}
  - {setJob: {name: j9, quota: q2, priority: 3, resources: {gpu: 2}}}
  - {cycle: {}}
