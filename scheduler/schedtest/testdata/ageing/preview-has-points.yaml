about: A job that was submitted long ago has its points in a preview too.
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: ageing, arguments: {step: 5m}}, {name: reservation}, {name: cdp}]}]}
steps:
  - {setNode: {name: n1, resources: {cpu: 5, gpu: 6}}}
  - {setNode: {name: n3, resources: {cpu: 4, gpu: 3}}}
  - {setJob: {name: j3, resources: {cpu: 2}}}
  - {setJob: {name: j4, tasks: 3, resources: {cpu: 2, gpu: 2}}}
  - {cycle: {}}
  - {advance: 10m0s}
  - {cycle: {}}
  - {setJob: {name: j7, at: -1m0s, resources: {gpu: 1}}}
  - {cycle: {}}

