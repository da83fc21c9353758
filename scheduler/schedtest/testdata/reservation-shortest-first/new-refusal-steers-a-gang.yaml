about: A filter that begins to refuse one task makes a gang of unlike groups fit.
config: {actions: allocate, tiers: [{plugins: [{name: reservation, arguments: {backfillOrder: shortest}}, {name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 1}}}
  - {setNode: {name: n1, resources: {gpu: 2}}}
  - {setNode: {name: n2, resources: {gpu: 1}, labels: {zone: a}, taints: [{key: special, value: "yes"}]}}
  - {setJob: {name: j3, groups: [{resources: {gpu: 1}, tolerations: [{key: special}]}, {name: b, nodeSelector: {zone: [a]}, tolerations: [{key: special}]}]}}
  - {setJob: {name: j4, groups: [{name: b, resources: {gpu: 1}}]}}
  - {cycle: {}}
  - {setJob: {name: j5, priority: 1, tasks: 3, resources: {gpu: 1}}}
  - {cycle: {}}
