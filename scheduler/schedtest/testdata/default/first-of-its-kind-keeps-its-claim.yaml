about: A job must be near its like and is the first, until another starts elsewhere.
steps:
  - {setNode: {name: n0, resources: {gpu: 3}, labels: {host: n0}}}
  - {setNode: {name: n1, resources: {cpu: 6, gpu: 4}, labels: {host: n1}}}
  - {setJob: {name: j1, tasks: 2, resources: {gpu: 3}}}
  - {cycle: {}}
  - {setJob: {name: j7, labels: {app: web}}}
  - {setJob: {name: j8, priority: 3, tasks: 2, resources: {cpu: 1, gpu: 1}, near: [{key: host, selector: [{key: app, operator: In, values: [web]}]}], labels: {app: web}}}
  - {cycle: {}}
