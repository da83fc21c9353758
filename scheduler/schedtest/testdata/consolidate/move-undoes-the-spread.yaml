about: no victim is moved to where it keeps the taker from starting
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n0, labels: {rack: r0}}}
  - {setJob: {name: j2, labels: {app: db}}}
  - {setJob: {name: j5, groups: [{tasks: 0, spread: [{key: rack, selector: [{key: app, operator: In, values: [db]}], minDomains: 3}]}], labels: {app: db}}}
  - {setTask: {job: j5, id: t0}}
  - {drain: {}}
