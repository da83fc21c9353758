about: The room that drained tasks leave does not count as kept free for a quota that does not lend.
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: ageing, arguments: {step: 5m}}, {name: reservation}, {name: cdp}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 5}}}
  - {setNode: {name: n2, resources: {gpu: 4}}}
  - {setQuota: {name: q0, min: {gpu: 1}, lend: false}}
  - {setJob: {name: j1, resources: {gpu: 1}}}
  - {setJob: {name: j3, resources: {gpu: 2}}}
  - {cycle: {}}
  - {setNode: {name: n0, resources: {gpu: 5}, drain: {}}}
  - {cycle: {}}
  - {setJob: {name: j4, resources: {gpu: 1}}}
  - {cycle: {}}
