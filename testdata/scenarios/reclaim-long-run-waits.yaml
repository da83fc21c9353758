about: A job beyond its guarantee waits eight hours before it ends a long run. One within its guarantee does not wait.
until: 30h
nodes: [{name: node, copies: 4, resources: {gpu: 8}}]
quotas: [{name: first, min: {gpu: 8}}, {name: second, min: {gpu: 8}}]
jobs:
  - {name: long, copies: 4, quota: first, resources: {gpu: 8}}
  - {name: owed, at: 10h, quota: second, resources: {gpu: 8}}
  - {name: beyond, at: 11h, quota: second, resources: {gpu: 8}}
expect:
  binds: {owed: {10h: 1}, beyond: {19h: 1}}
  evictions: {long: {10h: 1, 19h: 1}}
