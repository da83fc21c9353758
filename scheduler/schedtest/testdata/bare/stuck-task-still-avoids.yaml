about: A removed job that never leaves still keeps others away.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n2, labels: {rack: r0}}}
  - {setJob: {name: j1, avoid: [{key: rack, selector: [{key: app, operator: In, values: [db]}]}]}}
  - {setJob: {name: j4, labels: {app: db}}}
  - {cycle: {}}
  - {removeJob: j1}
  - {cycle: {}}
  - {wake: true}
  - {cycle: {}}

