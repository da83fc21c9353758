about: A job that ignores cordons meets a min that is not lent.
config: {actions: allocate, tiers: [{plugins: [{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 3}, cordoned: true}}
  - {setNode: {name: n1, resources: {gpu: 3}}}
  - {setNode: {name: n2, resources: {gpu: 3}}}
  - {setQuota: {name: q1, min: {gpu: 9}, lend: false}}
  - {setJob: {name: j4, groups: [{name: b, resources: {gpu: 3}, ignoresCordon: true}]}}
  - {cycle: {}}
