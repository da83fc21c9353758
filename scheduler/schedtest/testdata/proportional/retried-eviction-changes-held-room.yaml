about: An eviction is tried again after a claim was made, so the claim holds idle room, and a filter no longer refuses.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 2, gpu: 4, memory: 2G}}}
  - {setNode: {name: n1, resources: {gpu: 4, memory: 4G}}}
  - {setJob: {name: j2, minAvailable: 1, groups: [{resources: {cpu: 1}}, {name: b, resources: {gpu: 2, memory: 2G}}]}}
  - {setJob: {name: j3, groups: [{name: b, tasks: 2, resources: {gpu: 2, memory: 2G}}]}}
  - {cycle: {}}
  - {setJob: {name: j3, groups: [{name: b}], suspended: true}}
  - {cycle: {silent: true}}
  - {report: {outcome: eviction-failed, all: true}}
  - {setJob: {name: j3, groups: [{name: b, tasks: 3, resources: {gpu: 2, memory: 2G}, minAvailable: 1}]}}
  - {cycle: {}}
  - {wake: true}
  - {cycle: {}}
