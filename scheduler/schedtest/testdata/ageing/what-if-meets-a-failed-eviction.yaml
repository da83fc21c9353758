about: a plugin is woken when a victim of its what-if may go again
config: {actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: ageing, arguments: {step: 5m}}, {name: reservation}, {name: cdp}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 6}, labels: {host: n0}}}
  - {setNode: {name: n1, resources: {gpu: 6}, labels: {zone: b}}}
  - {setNode: {name: n4, resources: {gpu: 3}, labels: {host: n4}}}
  - {setJob: {name: j1, tasks: 2, resources: {gpu: 1}, annotations: {kai.scheduler/expected-runtime: 10m}}}
  - {setJob: {name: j2, priority: 1, tasks: 3, resources: {gpu: 1}}}
  - {setJob: {name: j3, priority: 1, groups: [{tasks: 2, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 5m}}], labels: {app: web}, annotations: {kai.scheduler/expected-runtime: 10m}}}
  - {setJob: {name: j4, resources: {gpu: 2}, annotations: {volcano.sh/cooldown-time: 1m}}}
  - {setJob: {name: j5, priority: 1, resources: {gpu: 2}}}
  - {cycle: {}}
  - {advance: 10s}
  - {setJob: {name: j6, priority: 1, resources: {gpu: 2}, nodeSelector: {zone: [b]}}}
  - {cycle: {silent: true}}
  - {report: {outcome: eviction-failed}}
  - {setJob: {name: j8, priority: 3, tasks: 2, resources: {gpu: 3}, spread: [{key: host, selector: [{key: app, operator: In, values: [web]}]}]}}
  - {setJob: {name: j9, resources: {gpu: 2}, annotations: {kai.scheduler/expected-runtime: 1s, volcano.sh/cooldown-time: 5m}}}
  - {drain: {for: 40m0s}}
