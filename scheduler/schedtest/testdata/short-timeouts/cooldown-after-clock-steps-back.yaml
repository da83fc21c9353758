about: The clock steps back, so a cooldown ends later than its length from now.
config: {actions: "allocate, preempt, reclaim, requeue", tiers: [{plugins: [{name: cdp, arguments: {default: 10s, max: 1m}}, {name: nominatednode, arguments: {timeout: 1m}}, {name: expectedruntime}, {name: resource-strategy-fit, arguments: {sra: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 7}}}
  - {setNode: {name: n1, resources: {gpu: 5}}}
  - {setNode: {name: n2, resources: {gpu: 7}}}
  - {setJob: {name: j0, tasks: 2, resources: {gpu: 3}, annotations: {volcano.sh/cooldown-time: 1m}}}
  - {setJob: {name: j1, priority: 2, resources: {gpu: 4}}}
  - {setJob: {name: j2, tasks: 2, resources: {gpu: 3}, annotations: {volcano.sh/cooldown-time: 1m}}}
  - {setJob: {name: j3, tasks: 2, resources: {gpu: 2}}}
  - {cycle: {}}
  - {advance: -1ms}
  - {setJob: {name: j4, priority: 2, tasks: 2, resources: {gpu: 4}}}
  - {cycle: {}}
  - {wake: true}
  - {advance: -1ms}
  - {cycle: {}}
