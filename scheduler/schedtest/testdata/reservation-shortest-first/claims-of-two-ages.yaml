about: Two binds fail, and the later one was made at an earlier time. The claims time out together.
steps:
  - {setNode: {name: n0, resources: {gpu: 6}}}
  - {setJob: {name: j5, tasks: 2, resources: {gpu: 3}}}
  - {cycle: {silent: true}}
  - {advance: -10m0s}
  - {report: {outcome: leaving}}
  - {report: {outcome: exited, stopping: true}}
  - {cycle: {silent: true}}
  - {advance: 15m0s}
  - {report: {outcome: bind-failed, all: true}}
  - {cycle: {}}
