about: The plan binds an extra that a reservation held back in the preview.
config: {actions: allocate, tiers: [{plugins: [{name: reservation, arguments: {backfillOrder: shortest}}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0}}
  - {setNode: {name: n1, resources: {gpu: 8}}}
  - {setQuota: {name: q1, min: {gpu: 8}}}
  - {setJob: {name: j2, groups: [{tasks: 2, resources: {gpu: 1}}, {name: b, tasks: 2, resources: {gpu: 2}}]}}
  - {setJob: {name: j3, groups: [{name: b, resources: {gpu: 3}}]}}
  - {cycle: {}}
  - {setJob: {name: j5, quota: q1, minAvailable: 1, groups: [{}, {name: b, resources: {gpu: 1}}]}}
  - {cycle: {}}
