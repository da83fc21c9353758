about: A job that has no room even with a victim gone may be refused for an unlent min.
steps:
  - {setNode: {name: n0, resources: {gpu: 4}, devices: [gpu], unhealthy: {gpu: [0]}}}
  - {setNode: {name: n3, resources: {gpu: 2}}}
  - {setQuota: {name: q0, min: {gpu: 2}, lend: false}}
  - {setQuota: {name: q3, min: {gpu: 5}}}
  - {setJob: {name: j3, quota: q3, resources: {gpu: 1}}}
  - {setJob: {name: j6, quota: q3, groups: [{resources: {gpu: 1}}, {name: b, resources: {gpu: 1}, nodeTerms: [[{key: generation, operator: Gt, values: ["2"]}]]}]}}
  - {setJob: {name: j8, quota: q0, resources: {gpu: 1}}}
  - {setJob: {name: j9, tasks: 2, resources: {gpu: 1}}}
  - {cycle: {}}
