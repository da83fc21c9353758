about: a victim on an overfull node adds to what its quota keeps free
config: {actions: "allocate, requeue", tiers: [{plugins: [{name: expectedruntime}, {name: nodeorder}]}], configurations: [{name: requeue, arguments: {allowEqualPriority: true}}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 2}, devices: [gpu], unhealthy: {gpu: [0]}}}
  - {setNode: {name: n1, resources: {gpu: 2}}}
  - {setNode: {name: n2, resources: {gpu: 2}}}
  - {setQuota: {name: q1, min: {gpu: 3}, lend: false}}
  - {setQuota: {name: q2, min: {gpu: 3}}}
  - {setJob: {name: j0, quota: q2, resources: {gpu: 1}}}
  - {setJob: {name: j1, resources: {gpu: 1}}}
  - {setJob: {name: j3, quota: q1, share: {gpu: 0.6}}}
  - {cycle: {}}
  - {setJob: {name: j1031, quota: q2, resources: {gpu: 1}}}
  - {setTask: {id: f0, node: n0, resources: {cpu: 1, gpu: 1}}}
  - {cycle: {}}
