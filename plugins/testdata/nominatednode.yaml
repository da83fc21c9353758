about: The timeout ends the wait for a victim that does not leave, and another is evicted.
config: {tiers: [{plugins: [{name: nominatednode, arguments: {timeout: 30}}]}]}
until: 100
nodes: [{name: n, copies: 2, resources: {gpu: 1}}]
jobs:
  - {name: older, resources: {gpu: 1}}
  - {name: stuck, at: 1, overstay: 1h, resources: {gpu: 1}}
  - {name: high, at: 10, priority: 1, resources: {gpu: 1}}
expect: {binds: {high: {40: 1}}, evictions: {stuck: {10: 1}, older: {40: 1}}}
---
about: The nominated node is taken, though another scores higher.
nodes: [{name: large, resources: {gpu: 4}}, {name: small, resources: {gpu: 2}}]
jobs:
  - {name: fixed, preemptible: false, runtime: 20, resources: {gpu: 2}}
  - {name: low, grace: 10, resources: {gpu: 4}}
  - {name: high, at: 10, priority: 1, resources: {gpu: 2}}
expect: {nodes: {high: [large]}, evictions: {low: {10: 1}}}
