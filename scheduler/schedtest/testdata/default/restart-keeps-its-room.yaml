about: a gang that restarts goes ahead of a job that may not outrank it
steps:
  - {setNode: {name: n0, resources: {cpu: 2, gpu: 4}}}
  - {setNode: {name: n1, resources: {gpu: 2}}}
  - {setNode: {name: n2, resources: {gpu: 4}}}
  - {setQuota: {name: q0, min: {gpu: 8}}}
  - {setQuota: {name: q1, min: {gpu: 9}}}
  - {setJob: {name: j1, quota: q1, resources: {cpu: 1}, restartTogether: true}}
  - {setJob: {name: j2, quota: q1, priority: 2, tasks: 2, resources: {gpu: 2}}}
  - {setJob: {name: j4, quota: q0, tasks: 4, resources: {gpu: 2}}}
  - {cycle: {}}
  - {setJob: {name: j6, quota: q1, priority: 2, resources: {cpu: 2, gpu: 2}}}
  - {report: {outcome: exited, job: j1}}
  - {cycle: {}}
