about: Admission does not count on a job's taking a cordoned node.
config: {actions: allocate, tiers: [{plugins: [{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n1, resources: {gpu: 2}, labels: {zone: b}}}
  - {setNode: {name: n2, resources: {gpu: 4}, labels: {generation: "3"}}}
  - {setNode: {name: n3, resources: {gpu: 3}, labels: {zone: b}, cordoned: true}}
  - {setQuota: {name: q0, min: {gpu: 7}, lend: false}}
  - {setJob: {name: j1, quota: q0, tasks: 3, resources: {gpu: 1}, nodeSelector: {zone: [b]}, ignoresCordon: true}}
  - {setJob: {name: j3, quota: q0, resources: {gpu: 1}, nodePreferences: [{selector: [{key: generation, operator: NotIn, values: ["3"]}]}], ignoresCordon: true}}
  - {cycle: {}}
  - {setJob: {name: j9, resources: {gpu: 1}, nodeSelector: {zone: [b]}, ignoresCordon: true}}
  - {evict: {job: j3, tasks: [j3-0]}}
  - {cycle: {}}
