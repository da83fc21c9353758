about: a task whose group has changed counts the same before and after a restart
steps:
  - {setNode: {name: n2, resources: {gpu: 7}, labels: {generation: "1"}, devices: [gpu]}}
  - {setNode: {name: n3, resources: {gpu: 7}, devices: [gpu]}}
  - {setJob: {name: j3, groups: [{name: b, resources: {gpu: 1}, nodeTerms: [[{key: generation, operator: Lt, values: ["3"]}], [{key: generation, operator: Lt, values: ["1"]}]]}]}}
  - {cycle: {}}
  - {setJob: {name: j3, groups: [{name: b}]}}
  - {cycle: {}}
  - {restart: true}
  - {setJob: {name: j4, groups: [{name: b, share: {gpu: 0.6}}]}}
  - {cycle: {}}
