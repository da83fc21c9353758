about: A victim that leaves its quota at its entitlement goes before a younger one that would take it below.
nodes: [{name: n1, resources: {gpu: 8}}]
quotas: [{name: guest, min: {gpu: 6}}, {name: home, min: {gpu: 2}}]
jobs:
  - {name: small, quota: guest, resources: {gpu: 2}}
  - {name: large, at: 10, quota: guest, resources: {gpu: 6}}
  - {name: owner, at: 60, quota: home, resources: {gpu: 2}}
expect:
  binds: {owner: {60: 1}}
  evictions: {small: {60: 1}}
