about: A drained task has gone, and its job has no other. Its claim still avoids what the job avoids.
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n2, labels: {host: n2, rack: r1}}}
  - {setNode: {name: n4, labels: {host: n4, rack: r0}}}
  - {setJob: {name: j0, tasks: 0, topology: {levels: [rack], required: rack}, avoid: [{key: host, selector: [{key: app, operator: In, values: [db]}]}], labels: {app: db}}}
  - {setTask: {job: j0, id: t0}}
  - {setJob: {name: j2, groups: [{near: [{key: host, selector: [{key: app, operator: In, values: [db]}]}]}], labels: {app: db}}}
  - {cycle: {}}
  - {setNode: {name: n4, drain: {deadline: 1s}}}
  - {cycle: {}}
  - {report: {outcome: exited, stopping: true, all: true}}
  - {cycle: {}}
