about: a job that is refused twice with one key can be changed
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n0}}
  - {setQuota: {name: q1}}
  - {setJob: {name: j1, groups: [{name: b}]}}
  - {setJob: {name: j6, quota: q1, priority: 1, groups: [{tasks: 2, resources: {cpu: 4}}, {name: b, resources: {cpu: 1}}]}}
  - {setJob: {name: j8, quota: q1, priority: 1, groups: [{tasks: 2, resources: {cpu: 4}}, {name: b, resources: {cpu: 1}}]}}
  - {cycle: {}}
  - {setJob: {name: j8, groups: [{name: b}]}}
