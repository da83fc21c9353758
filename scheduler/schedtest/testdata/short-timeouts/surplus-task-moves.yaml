about: A surplus task that the host finds on another node is still leaving.
config: {actions: "allocate, preempt, reclaim, requeue", tiers: [{plugins: [{name: cdp, arguments: {default: 10s, max: 1m}}, {name: nominatednode, arguments: {timeout: 1m}}, {name: expectedruntime}, {name: resource-strategy-fit, arguments: {sra: {enable: true, resources: gpu}}}]}]}
steps:
- {setNode: {name: n0}}
- {setJob: {name: j2, tasks: 0}}
- {setTask: {job: j2, id: t1}}
- {cycle: {}}
- {removeJob: j2}
- {setJob: {name: j2, tasks: 0}}
- {setTask: {job: j2, id: t1, node: n1}}
- {cycle: {}}
