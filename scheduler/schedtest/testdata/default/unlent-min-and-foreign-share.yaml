about: A foreign share takes a whole unit of a node without devices, so the job has no room.
steps:
  - {setNode: {name: n0, resources: {gpu: 1}}}
  - {setQuota: {name: q1, min: {gpu: 2}}}
  - {setJob: {name: j0, quota: q1, resources: {gpu: 1}}}
  - {setJob: {name: j1, quota: q1, resources: {gpu: 1}}}
  - {setJob: {name: j2, quota: q1, resources: {gpu: 1}}}
  - {setQuota: {name: q0, min: {gpu: 2}, lend: false}}
  - {setJob: {name: j4, quota: q1, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j5, quota: q0, resources: {gpu: 1}}}
  - {setJob: {name: j6, quota: q0, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setTask: {id: f1, node: n0, share: {gpu: 1}}}
  - {setNode: {name: n1, resources: {gpu: 4}}}
  - {cycle: {}}
