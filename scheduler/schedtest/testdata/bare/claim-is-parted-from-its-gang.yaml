about: a claim goes when its gang runs in several domains
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n0, resources: {gpu: 4}, labels: {block: b0, rack: r0}}}
  - {setNode: {name: n3, resources: {gpu: 4}, labels: {block: b0, rack: r0}}}
  - {setJob: {name: j1, resources: {gpu: 1}}}
  - {setJob: {name: j4, resources: {gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j6, groups: [{tasks: 3, resources: {gpu: 1}, topology: {levels: [block, rack], required: rack}}]}}
  - {cycle: {silent: true}}
  - {report: {outcome: bind-failed}}
  - {cycle: {}}
  - {setNode: {name: n0, resources: {gpu: 4}, labels: {block: b0, rack: r1}}}
  - {cycle: {}}
