about: A claim that is bound can be reclaimed, though its quota uses no more.
steps:
  - {setNode: {name: n1, resources: {gpu: 2}}}
  - {setNode: {name: n2, resources: {gpu: 3}, devices: [gpu]}}
  - {setQuota: {name: q0, min: {gpu: 5}, weight: 1}}
  - {setQuota: {name: q1}}
  - {setQuota: {name: q2, min: {gpu: 5}}}
  - {setJob: {name: j0, resources: {gpu: 1}}}
  - {setJob: {name: j1, minAvailable: 2, tasks: 3, resources: {gpu: 1}}}
  - {setJob: {name: j2, quota: q1}}
  - {setJob: {name: j3, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j4, quota: q0, resources: {gpu: 1}}}
  - {setJob: {name: j5, quota: q0, priority: 2, tasks: 2, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: "5"}}}
  - {setJob: {name: j6, quota: q0, share: {gpu: 0.25}}}
  - {cycle: {}}
  - {report: {outcome: exited, stopping: true, all: true}}
  - {cycle: {}}
