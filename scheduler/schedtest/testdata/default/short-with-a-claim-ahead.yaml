about: A gang that is short has a claim ahead, and so is not released.
steps:
  - {setNode: {name: n0, resources: {gpu: 4}}}
  - {setNode: {name: n1, resources: {gpu: 4}, devices: [gpu]}}
  - {setNode: {name: n2, resources: {gpu: 7}, devices: [gpu]}}
  - {setJob: {name: j1, tasks: 0, share: {gpu: 0.4}}}
  - {setTask: {job: j1, id: t0}}
  - {setJob: {name: j4, tasks: 0, resources: {gpu: 4}}}
  - {setTask: {job: j4, id: t0}}
  - {cycle: {}}
  - {setNode: {name: n2, drain: {deadline: 10s}}}
  - {cycle: {}}
  - {advance: -1m1s}
  - {setTask: {job: j1, id: t3, node: n3}}
  - {cycle: {}}
  - {wake: true}
  - {cycle: {}}
