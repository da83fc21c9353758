about: a claim that only its plan kept is reviewed in the next
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 3, gpu: 4}, devices: [gpu]}}
  - {setNode: {name: n1, resources: {cpu: 2, gpu: 3}, devices: [gpu]}}
  - {setNode: {name: n2, resources: {cpu: 3, gpu: 2}, devices: [gpu], unhealthy: {gpu: [0]}}}
  - {setNode: {name: n3, resources: {cpu: 3, gpu: 4}}}
  - {setQuota: {name: q2, min: {gpu: 3}}}
  - {setJob: {name: j0, quota: q2, groups: [{share: {gpu: 0.4}}, {name: b, tasks: 2, resources: {cpu: 1}, minAvailable: 1}]}}
  - {setJob: {name: j1, groups: [{tasks: 2, resources: {cpu: 1}, minAvailable: 1}, {name: b, tasks: 4, resources: {cpu: 1}, share: {gpu: 0.25}}]}}
  - {setJob: {name: j3, groups: [{tasks: 2, resources: {cpu: 1}, share: {gpu: 0.6}}, {name: b, tasks: 4, share: {gpu: 1}}]}}
  - {setJob: {name: j4, priority: 2, resources: {cpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j6, priority: 3, groups: [{tasks: 2, share: {gpu: 0.75}}, {name: b, tasks: 2, resources: {cpu: 1}}]}}
  - {cycle: {}}
  - {report: {outcome: exited}}
  - {cycle: {}}
