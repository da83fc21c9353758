about: A running task moves to a group that has no share, and so frees its device.
steps:
  - {setNode: {name: n1, resources: {gpu: 2}, devices: [gpu]}}
  - {setJob: {name: j2, groups: [{tasks: 0}, {name: b, tasks: 0, share: {gpu: 0.75}}]}}
  - {setTask: {job: j2, id: t1, group: b}}
  - {cycle: {}}
  - {setTask: {job: j2, id: t1}}
  - {setJob: {name: j5, tasks: 0, share: {gpu: 1}}}
  - {setTask: {job: j5, id: t0}}
  - {cycle: {}}
