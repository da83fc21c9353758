about: A victim is not moved onto the claim of a job that the taker outranks.
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 2}}}
  - {setNode: {name: n2, resources: {cpu: 2}, labels: {zone: a}}}
  - {setQuota: {name: q0, priority: 1}}
  - {setJob: {name: j1, priority: 2, tasks: 2, resources: {cpu: 1}, nodeSelector: {zone: [a]}}}
  - {setJob: {name: j3, quota: q0, tasks: 0, resources: {cpu: 1}, restartTogether: true}}
  - {setTask: {job: j3, id: t0}}
  - {setJob: {name: j4, quota: q0, tasks: 0, resources: {cpu: 1}}}
  - {setTask: {job: j4, id: t0}}
  - {setTask: {job: j4, id: t1}}
  - {cycle: {}}
  - {report: {outcome: exited, job: j3}}
  - {cycle: {}}

