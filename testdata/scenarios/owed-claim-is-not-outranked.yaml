about: An idle pool inflates a borrower's entitlement. Its next job has the higher priority, and still leaves the owed job's claim alone.
until: 24h
nodes: [{name: a, resources: {gpu: 8}}, {name: z, resources: {gpu: 8}, taints: [{key: t}]}]
quotas: [{name: p, min: {gpu: 8}}, {name: q}]
jobs:
  - {name: q, copies: 2, quota: q, priority: 1, resources: {gpu: 8}}
  - {name: p, at: 1000, quota: p, resources: {gpu: 8}}
expect:
  binds: {p: {1000: 1}}
  evictions: {q-0: {1000: 1}}
