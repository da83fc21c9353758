about: A task that asks for nothing is not counted by G11.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n0, resources: {gpu: 8}, labels: {rack: r1}}}
  - {setNode: {name: n2, resources: {gpu: 8}, labels: {rack: r0}}}
  - {setQuota: {name: q0, min: {gpu: 14}}}
  - {setJob: {name: j0, quota: q0, tasks: 0, resources: {gpu: 1}, avoid: [{key: rack, selector: [{key: app, operator: In, values: [web]}]}], labels: {app: web}}}
  - {setTask: {job: j0, id: t0}}
  - {setTask: {job: j0, id: t1}}
  - {setJob: {name: j1, priority: 2, tasks: 0, labels: {app: web}}}
  - {setTask: {job: j1, id: t0}}
  - {cycle: {}}
