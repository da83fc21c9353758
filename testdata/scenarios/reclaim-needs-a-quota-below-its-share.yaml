about: A quota holds its entitlement in scraps. Giving those up does not entitle it to a whole node of another quota.
nodes:
  - {name: large, copies: 3, resources: {gpu: 4}}
  - {name: scrap, copies: 4, resources: {gpu: 1}}
  - {name: unused, resources: {gpu: 4}, labels: {pool: other}, taints: [{key: other}]}
quotas: [{name: a, weight: 1}, {name: b, weight: 1}, {name: c, weight: 3}]
jobs:
  - {name: whole, copies: 3, quota: b, resources: {gpu: 4}}
  - {name: small, copies: 4, at: 1, quota: a, resources: {gpu: 1}}
  - {name: held, copies: 3, at: 2, quota: c, resources: {gpu: 4}, nodeSelector: {pool: other}, tolerations: [{key: other}]}
  - {name: urgent, at: 10, quota: a, priority: 5, resources: {gpu: 4}}
expect:
  evictions: {}
