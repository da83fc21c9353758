about: A device that is named for too much leaves less for the others.
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 4}, devices: [gpu]}}
  - {setJob: {name: j0, tasks: 0, share: {gpu: 0.75}}}
  - {setTask: {job: j0, id: t0}}
  - {setJob: {name: j1, groups: [{tasks: 2, share: {gpu: 0.5}}, {name: b, share: {gpu: 0.5}}]}}
  - {cycle: {}}
  - {setJob: {name: j5, groups: [{name: b, tasks: 0, resources: {gpu: 1}}]}}
  - {setTask: {job: j5, id: t1, group: b}}
  - {setTask: {id: f0, node: n0, resources: {gpu: 1}, devices: {gpu: [1]}}}
  - {cycle: {}}

