about: A gang is near a claim that loses what it was near, so all of their claims go.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: expectedruntime}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n1, resources: {gpu: 3}, labels: {rack: r1}}}
  - {setNode: {name: n2, resources: {gpu: 3}, labels: {rack: r0}}}
  - {setJob: {name: j2, priority: 2, groups: [{resources: {gpu: 1}}, {name: b, resources: {gpu: 1}, near: [{key: rack, selector: [{key: app, operator: In, values: [web]}]}]}]}}
  - {setJob: {name: j5, groups: [{tasks: 4, resources: {gpu: 1}, minAvailable: 2}], labels: {app: db}}}
  - {setJob: {name: j10, groups: [{tasks: 2, resources: {gpu: 1}}, {name: b, resources: {gpu: 1}}], near: [{key: rack, selector: [{key: app, operator: In, values: [db]}]}], labels: {app: web}}}
  - {cycle: {}}
