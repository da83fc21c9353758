about: A drained gang in slices is claimed anew, when one of its tasks has gone and the others have not.
config: {actions: allocate, tiers: [{plugins: [{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n1, resources: {gpu: 6}, labels: {block: b0, rack: r0}}}
  - {setNode: {name: n2, resources: {gpu: 6}, labels: {block: b0, rack: r0}}}
  - {setNode: {name: n3, resources: {gpu: 6}, labels: {block: b1, rack: r1}}}
  - {setJob: {name: j3, tasks: 4, resources: {gpu: 1}, topology: {levels: [block, rack], preferred: rack, slices: [{level: rack, size: 2}]}}}
  - {cycle: {}}
  - {setNode: {name: n3, drain: {deadline: 2s}}}
  - {cycle: {}}
  - {report: {outcome: exited, stopping: true}}
  - {setNode: {name: n1}}
  - {cycle: {}}
