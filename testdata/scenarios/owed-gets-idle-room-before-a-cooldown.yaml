about: Each borrower ends within its cooldown. The owed job gets the node when the first does.
until: 5h
nodes: [{name: a, resources: {gpu: 4}, labels: {pool: a}}, {name: z, copies: 20, resources: {gpu: 4}, labels: {pool: z}}]
quotas: [{name: p, min: {gpu: 4}}, {name: q}]
jobs:
  - {name: q, copies: 12, quota: q, resources: {gpu: 4}, runtime: 20m, nodeSelector: {pool: a}, annotations: {volcano.sh/cooldown-time: 30m}}
  - {name: p, at: 10, quota: p, resources: {gpu: 4}, nodeSelector: {pool: a}}
expect:
  binds: {p: {1200: 1}}
  evictions: {}
