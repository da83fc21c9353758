about: A removed job keeps others away until it has gone, across a restart.
config: {actions: "allocate, preempt, reclaim, requeue", tiers: [{plugins: [{name: cdp, arguments: {default: 10s, max: 1m}}, {name: nominatednode, arguments: {timeout: 1m}}, {name: expectedruntime}, {name: resource-strategy-fit, arguments: {sra: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, labels: {host: n0}}}
  - {setJob: {name: j0, avoid: [{key: host, selector: [{key: app, operator: In, values: [db]}]}]}}
  - {setJob: {name: j2, labels: {app: db}}}
  - {cycle: {}}
  - {removeJob: j0}
  - {cycle: {}}
  - {restart: true}
  - {cycle: {}}

