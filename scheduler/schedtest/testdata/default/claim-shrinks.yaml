about: Room that a claim gives up when its request shrinks wakes a waiting job.
steps:
  - {setNode: {name: n0, resources: {gpu: 3}}}
  - {setNode: {name: n1, resources: {gpu: 3}}}
  - {setNode: {name: n2, resources: {gpu: 5}}}
  - {setJob: {name: j0, priority: 1, tasks: 2, resources: {gpu: 2}}}
  - {setJob: {name: j2, groups: [{tasks: 2, resources: {gpu: 1}}, {name: b, tasks: 4, resources: {gpu: 1}}]}}
  - {cycle: {}}
  - {setJob: {name: j3, priority: 2, tasks: 2, resources: {gpu: 2}}}
  - {cycle: {}}
  - {report: {outcome: exited, stopping: true, pick: 3}}
  - {setJob: {name: j4, minAvailable: 1, tasks: 2, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j3, priority: 2, tasks: 2, resources: {gpu: 1}}}
  - {cycle: {}}
