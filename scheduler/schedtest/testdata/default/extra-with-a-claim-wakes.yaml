about: A job with rules gets its minimum from tasks that finish, and its claim still wakes it.
steps:
  - {setNode: {name: n0, resources: {gpu: 4}, labels: {host: n0}}}
  - {setNode: {name: n4, resources: {gpu: 7}, labels: {host: n4}}}
  - {setQuota: {name: q0, min: {gpu: 18}}}
  - {setJob: {name: j3, tasks: 3, resources: {gpu: 1}}}
  - {setJob: {name: j5, quota: q0, minAvailable: 1, groups: [{name: b, tasks: 4, resources: {gpu: 2}}], near: [{key: host, selector: [{key: app, operator: In, values: [db]}]}], labels: {app: db}}}
  - {cycle: {}}
  - {setJob: {name: j8, quota: q0, priority: 2, groups: [{resources: {gpu: 2}}, {name: b, tasks: 2, resources: {gpu: 2}}]}}
  - {cycle: {}}
  - {report: {outcome: finished, job: j5, all: true}}
  - {drain: {}}

