about: Explaining the jobs of a broken node changes no wake-up.
steps:
  - {failBinds: {node: n0}}
  - {setNode: {name: n0, resources: {gpu: 5}}}
  - {setJob: {name: j2, resources: {gpu: 4}}}
  - {setJob: {name: j3}}
  - {cycle: {}}
  - {setJob: {name: j4, priority: 1, tasks: 2, resources: {gpu: 4}}}
  - {setJob: {name: j5, priority: 2, resources: {gpu: 3}}}
  - {setJob: {name: j7, resources: {gpu: 1}}}
  - {drain: {for: 40m0s}}
