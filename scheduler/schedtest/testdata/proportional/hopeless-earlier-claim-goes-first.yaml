about: a claim outlasts that of an earlier job which must go in any case
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 4}, labels: {rack: r0, zone: b}, devices: [gpu]}}
  - {setNode: {name: n1, resources: {gpu: 2}}}
  - {setNode: {name: n2, resources: {gpu: 4}, labels: {rack: r1}, taints: [{key: special, value: yes}], devices: [gpu]}}
  - {setJob: {name: j1, groups: [{tasks: 3, share: {gpu: 1}, tolerations: [{key: special}], avoid: [{key: rack, selector: [{key: app, operator: In, values: [web]}], soft: true}]}], labels: {app: web}}}
  - {setJob: {name: j2, tasks: 4, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j6, priority: 3, resources: {gpu: 1}, nodeSelector: {zone: [b]}}}
  - {cycle: {}}
  - {advance: -9m59s}
  - {setJob: {name: j8, priority: 3, groups: [{name: b, tasks: 2, share: {gpu: 1}}]}}
  - {cycle: {}}
  - {wake: true}
  - {cycle: {}}
