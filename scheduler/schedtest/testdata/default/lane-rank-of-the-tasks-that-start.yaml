about: a held lane is ranked by the tasks that its job would start
steps:
  - {setNode: {name: n1, resources: {gpu: 4}}}
  - {setQuota: {name: q0}}
  - {setQuota: {name: q2}}
  - {setJob: {name: j2, quota: q2, groups: [{name: b, tasks: 3, resources: {gpu: 1}, minAvailable: 1}]}}
  - {setJob: {name: j3, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j5, quota: q0, resources: {gpu: 1}}}
  - {setJob: {name: j6, priority: 1, minAvailable: 1, groups: [{share: {gpu: 0.4}}, {name: b, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 1m}}]}}
  - {cycle: {}}
  - {restart: true}
  - {setQuota: {name: q2, min: {gpu: 9}}}
  - {drain: {}}
