about: a gang that is released may start afresh in the same plan
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: elasticquota, arguments: {history: 5m}}, {name: drf}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 3}}}
  - {setNode: {name: n1, resources: {cpu: 5, gpu: 5}}}
  - {setJob: {name: j1, tasks: 0}}
  - {setTask: {job: j1, id: t0}}
  - {setJob: {name: j2, groups: [{resources: {cpu: 3}}, {name: b, resources: {gpu: 1}}]}}
  - {setJob: {name: j4, priority: 2, tasks: 0, resources: {cpu: 2}}}
  - {setTask: {job: j4, id: t0}}
  - {setJob: {name: j5, groups: [{resources: {cpu: 3}}, {name: b, tasks: 2, resources: {cpu: 1}, minAvailable: 1}]}}
  - {cycle: {}}
  - {report: {outcome: exited, pick: 2}}
  - {failBinds: {node: n1}}
  - {drain: {for: 40m0s}}
