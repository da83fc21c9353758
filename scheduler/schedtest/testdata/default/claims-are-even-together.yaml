about: A later bind leaves a gang's claims within their skew only when all are counted.
steps:
  - {setNode: {name: n0, resources: {gpu: 6}, labels: {host: n0}, devices: [gpu]}}
  - {setNode: {name: n1, labels: {host: n1}}}
  - {setNode: {name: n2, resources: {gpu: 4}, labels: {host: n2}, devices: [gpu]}}
  - {setQuota: {name: q0}}
  - {setJob: {name: j0, quota: q0, tasks: 2, resources: {gpu: 1}, labels: {app: web}}}
  - {setJob: {name: j1, groups: [{}, {name: b}], spread: [{key: host, selector: [{key: app, operator: In, values: [web]}]}], labels: {app: web}}}
  - {setJob: {name: j2, tasks: 2, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j5, groups: [{name: b}], labels: {app: web}}}
  - {setJob: {name: j7, priority: 2, groups: [{tasks: 3, share: {gpu: 0.4}}, {name: b}], spread: [{key: host, selector: [{key: app, operator: In, values: [web]}]}], labels: {app: web}, annotations: {volcano.sh/cooldown-time: 1m}}}
  - {cycle: {}}
