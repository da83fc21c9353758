about: A gang is told to go and loses a task before the next cycle, so a later job is bound ahead of it.
steps:
  - {setNode: {name: n0, resources: {cpu: 4}}}
  - {setJob: {name: j0, resources: {cpu: 1}}}
  - {setJob: {name: j2, resources: {cpu: 1}}}
  - {setJob: {name: j3, priority: 1, groups: [{resources: {cpu: 1}}, {name: b, tasks: 2, resources: {cpu: 1}}]}}
  - {cycle: {}}
  - {evict: {job: j3}}
  - {report: {outcome: exited}}
  - {cycle: {}}
