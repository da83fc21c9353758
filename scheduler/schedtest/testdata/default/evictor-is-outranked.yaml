about: A job evicts slow victims, and each time another takes its claim and times out.
steps:
  - {setNode: {name: n0, resources: {gpu: 2, memory: 2G}}}
  - {setNode: {name: n1, resources: {gpu: 2, memory: 2G}}}
  - {setNode: {name: n2, resources: {gpu: 3, memory: 5G}}}
  - {setNode: {name: n3, resources: {memory: 3G}}}
  - {setNode: {name: n4, resources: {memory: 2G}}}
  - {setQuota: {name: q1, min: {gpu: 10}}}
  - {setJob: {name: j0, priority: 2, minAvailable: 2, tasks: 4, resources: {memory: 2G}}}
  - {setJob: {name: j2, priority: 2, tasks: 3, resources: {memory: 2G}}}
  - {setJob: {name: j5, quota: q1, tasks: 2, resources: {memory: 2G}}}
  - {setJob: {name: j7, quota: q1, tasks: 4, resources: {gpu: 1, memory: 2G}}}
  - {drain: {slow: true, grace: 11m40s}}
