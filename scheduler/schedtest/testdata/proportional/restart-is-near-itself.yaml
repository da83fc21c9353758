about: a gang that restarts in place is near itself
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n1, resources: {gpu: 4}, labels: {host: n1}}}
  - {setNode: {name: n2, resources: {gpu: 8}, labels: {host: n2}}}
  - {setJob: {name: j1, groups: [{resources: {gpu: 3}, near: [{key: host, selector: [{key: app, operator: In, values: [web]}]}]}], restartTogether: true, labels: {app: web}}}
  - {setJob: {name: j3, resources: {gpu: 3}, labels: {app: web}}}
  - {cycle: {}}
  - {report: {outcome: exited, job: j1}}
  - {cycle: {}}
