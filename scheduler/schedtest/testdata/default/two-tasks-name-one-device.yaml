about: The host names a device that is taken, so the other one may be in use.
steps:
  - {setNode: {name: n0, resources: {gpu: 2}, devices: [gpu]}}
  - {setJob: {name: j2, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setTask: {id: f0, node: n0, resources: {gpu: 1}, devices: {gpu: [0]}}}
  - {setJob: {name: j6, resources: {gpu: 1}}}
  - {cycle: {}}
