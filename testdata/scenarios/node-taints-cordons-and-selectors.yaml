about: Taints, cordons and selectors each keep tasks off, and lifting a cordon wakes the job that it held.
nodes:
  - {name: a-tainted, resources: {gpu: 8}, taints: [{key: team, value: x}]}
  - {name: b-cordoned, resources: {gpu: 8}, labels: {pool: b}, cordoned: true}
  - {name: c-open, resources: {gpu: 8}, labels: {pool: c}}
jobs:
  - {name: plain, resources: {gpu: 8}}
  - {name: picky, resources: {gpu: 8}, nodeSelector: {pool: [b, c]}, tolerations: [{key: team}]}
  - {name: tolerant, resources: {gpu: 8}, tolerations: [{key: team, value: x}]}
events: [{at: 50, setNode: {name: b-cordoned, resources: {gpu: 8}, labels: {pool: b}}}]
expect:
  binds: {plain: {0: 1}, tolerant: {0: 1}, picky: {50: 1}}
  nodes: {plain: [c-open], tolerant: [a-tainted], picky: [b-cordoned]}
