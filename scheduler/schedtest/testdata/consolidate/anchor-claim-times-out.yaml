about: a claim goes with the claim that it was near
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n1, resources: {gpu: 6}, labels: {block: b0, host: n1, rack: r0}}}
  - {setNode: {name: n3, resources: {gpu: 6}}}
  - {setJob: {name: j2, priority: 2, tasks: 2, resources: {gpu: 2}}}
  - {setJob: {name: j6, groups: [{near: [{key: rack, selector: [{key: app, operator: In, values: [web]}]}]}]}}
  - {failBinds: {job: j6}}
  - {setJob: {name: j11, priority: 2, groups: [{tasks: 2, resources: {gpu: 2}, topology: {levels: [block, rack, host], required: host, slices: [{level: host, size: 2}]}}], labels: {app: web}}}
  - {cycle: {}}
  - {wake: true}
  - {cycle: {}}
  - {advance: 9m59s}
  - {cycle: {}}
