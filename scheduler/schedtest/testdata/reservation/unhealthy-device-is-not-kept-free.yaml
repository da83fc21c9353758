about: An unhealthy device is no part of the room that an unlent min keeps.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 3}}}
  - {setNode: {name: n1, resources: {gpu: 3}, devices: [gpu]}}
  - {setNode: {name: n2, resources: {gpu: 3}}}
  - {setQuota: {name: q2, min: {gpu: 3}, lend: false}}
  - {setJob: {name: j0, tasks: 2, resources: {gpu: 1}}}
  - {setJob: {name: j2, resources: {gpu: 1}}}
  - {setJob: {name: j3, tasks: 3, resources: {gpu: 1}}}
  - {setTask: {id: f0, node: n1, share: {gpu: 0.6}, devices: {gpu: [1]}}}
  - {setJob: {name: j4, tasks: 2, resources: {gpu: 1}}}
  - {setNode: {name: n3, resources: {gpu: 3}, devices: [gpu], unhealthy: {gpu: [0]}}}
  - {cycle: {}}

