about: A job is drained while its binds have failed for longer than a claim lasts. It keeps the claims that the drain makes.
config: {actions: "allocate, preempt, reclaim, requeue", tiers: [{plugins: [{name: cdp, arguments: {default: 10s, max: 1m}}, {name: nominatednode, arguments: {timeout: 1m}}, {name: expectedruntime}, {name: resource-strategy-fit, arguments: {sra: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n1, resources: {gpu: 5}}}
  - {setNode: {name: n2, resources: {gpu: 4}}}
  - {setJob: {name: j1, groups: [{resources: {gpu: 2}}, {name: b, resources: {gpu: 1}}]}}
  - {setJob: {name: j3, priority: 2, groups: [{name: b}], spread: [{key: host, selector: [{key: app, operator: In, values: [db]}]}]}}
  - {failBinds: {node: n1}}
  - {setJob: {name: j7, priority: 3, resources: {gpu: 2}}}
  - {drain: {grace: 30s, for: 20m0s}}
  - {setNode: {name: n2, drain: {}}}
  - {cycle: {}}
