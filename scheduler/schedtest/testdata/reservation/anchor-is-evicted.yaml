about: A claim goes with the task that it was near.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}
steps:
  - {setNode: {name: n3, resources: {gpu: 4}, labels: {rack: r1}}}
  - {setQuota: {name: q0, min: {gpu: 7}}}
  - {setJob: {name: j0, groups: [{resources: {gpu: 2}}, {name: b, resources: {gpu: 2}}]}}
  - {setJob: {name: j1, labels: {app: db}}}
  - {setJob: {name: j2, quota: q0, resources: {gpu: 1}, near: [{key: rack, selector: [{key: app, operator: In, values: [db]}]}]}}
  - {cycle: {}}
  - {evict: {job: j1, tasks: [j1-0]}}
  - {cycle: {}}

