about: The claims of a restart push a quota over its max.
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: elasticquota, arguments: {history: 5m}}, {name: drf}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 3}}}
  - {setNode: {name: n1, resources: {gpu: 2}, devices: [gpu]}}
  - {setQuota: {name: q0, max: {gpu: 4}}}
  - {setJob: {name: j1, quota: q0, tasks: 2, share: {gpu: 0.6}, restartTogether: true}}
  - {setJob: {name: j2, quota: q0, resources: {gpu: 1}}}
  - {setJob: {name: j3, quota: q0, groups: [{resources: {gpu: 1}}, {name: b, resources: {gpu: 1}}]}}
  - {cycle: {}}
  - {report: {outcome: leaving}}
  - {cycle: {}}
  - {report: {outcome: exited, stopping: true}}
  - {cycle: {}}
