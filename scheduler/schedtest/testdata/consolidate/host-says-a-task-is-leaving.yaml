about: The host sets a task as leaving, so its gang needs more than it has claimed.
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n0}}
  - {setJob: {name: j0, tasks: 0}}
  - {setTask: {job: j0, id: t0}}
  - {setJob: {name: j1, tasks: 0}}
  - {setTask: {job: j1, id: t0}}
  - {setTask: {job: j1, id: t1}}
  - {cycle: {silent: true}}
  - {report: {outcome: bind-failed, pick: 1}}
  - {cycle: {}}
  - {setTask: {job: j1, id: t1, node: n0, leaving: true}}
  - {cycle: {}}
