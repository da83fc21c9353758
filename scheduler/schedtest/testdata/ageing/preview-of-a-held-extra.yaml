about: A reservation holds an extra that takes its quota past its guarantee.
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: ageing, arguments: {step: 5m}}, {name: reservation}, {name: cdp}]}]}
steps:
  - {setNode: {name: n1, resources: {gpu: 6}}}
  - {setQuota: {name: q0, min: {gpu: 6}}}
  - {setQuota: {name: q1, min: {gpu: 5}}}
  - {setQuota: {name: q2, min: {gpu: 6}}}
  - {setJob: {name: j0, tasks: 0, resources: {gpu: 2}}}
  - {setTask: {job: j0, id: t0}}
  - {setTask: {job: j0, id: t1}}
  - {setTask: {job: j0, id: t2}}
  - {setJob: {name: j2, quota: q0, tasks: 0, resources: {gpu: 2}}}
  - {setTask: {job: j2, id: t0}}
  - {cycle: {}}
  - {setJob: {name: j4, quota: q1, minAvailable: 1, tasks: 2, resources: {gpu: 1}}}
  - {cycle: {}}

