about: A job waits near the claim of a restart.
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: elasticquota, arguments: {history: 5m}}, {name: drf}]}]}
steps:
  - {setNode: {name: n1, labels: {rack: r1}}}
  - {setJob: {name: j1, restartTogether: true, labels: {app: web}}}
  - {cycle: {}}
  - {setJob: {name: j6, priority: 3, near: [{key: rack, selector: [{key: app, operator: In, values: [web]}]}]}}
  - {report: {outcome: exited, job: j1}}
  - {cycle: {}}
