about: A node stops having devices, so the bind of a claim there names none.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n0, resources: {gpu: 4}}}
  - {setNode: {name: n1, resources: {gpu: 4}}}
  - {setNode: {name: n3, resources: {gpu: 4}, labels: {rack: r0}, devices: [gpu]}}
  - {setNode: {name: n4, resources: {gpu: 4}, devices: [gpu]}}
  - {setJob: {name: j0, groups: [{tasks: 2, resources: {gpu: 1}}, {name: b, tasks: 2, resources: {gpu: 1}}]}}
  - {setJob: {name: j4, groups: [{tasks: 2, resources: {gpu: 1}}, {name: b, tasks: 2, resources: {gpu: 1}}]}}
  - {setJob: {name: j5, groups: [{name: b, tasks: 2, resources: {gpu: 1}}], spread: [{key: rack, selector: [{key: app, operator: In, values: [web]}], ignoreSelector: true}]}}
  - {setJob: {name: j6, minAvailable: 1, groups: [{resources: {gpu: 1}}, {name: b, tasks: 4, share: {gpu: 1}}]}}
  - {cycle: {}}
  - {setJob: {name: j7, groups: [{resources: {gpu: 1}}, {name: b, share: {gpu: 0.4}}], labels: {app: web}}}
  - {cycle: {}}
  - {setNode: {name: n3, resources: {gpu: 8}}}
  - {cycle: {}}

