about: Asking about jobs under a reservation changes no wake-up.
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: ageing, arguments: {step: 5m}}, {name: reservation}, {name: cdp}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 5, memory: 4G}}}
  - {setNode: {name: n1, resources: {cpu: 5, memory: 4G}}}
  - {setQuota: {name: q0}}
  - {setJob: {name: j1, quota: q0, resources: {cpu: 4}, annotations: {kai.scheduler/expected-runtime: 1s, volcano.sh/cooldown-time: 30s}}}
  - {setJob: {name: j2, tasks: 2, resources: {cpu: 4, memory: 1G}, annotations: {volcano.sh/cooldown-time: 1m}}}
  - {cycle: {}}
  - {advance: 10m0s}
  - {setJob: {name: j6, annotations: {kai.scheduler/expected-runtime: 1m}}}
  - {cycle: {}}
  - {setJob: {name: j8, tasks: 2, resources: {memory: 2G}}}
  - {removeQuota: q0}
  - {cycle: {}}

