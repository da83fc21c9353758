about: Four quarters are one GPU of a guarantee. The fifth is borrowed, and goes from the device that the owner needs.
nodes: [{name: n1, resources: {gpu: 2}, devices: [gpu]}]
quotas: [{name: guest, min: {gpu: 1}}, {name: home, min: {gpu: 1}}]
jobs:
  - {name: kept, copies: 4, quota: guest, share: {gpu: 0.25}}
  - {name: fifth, at: 10, quota: guest, share: {gpu: 0.25}}
  - {name: owner, at: 60, quota: home, resources: {gpu: 1}}
expect:
  binds: {owner: {60: 1}}
  evictions: {fifth: {60: 1}}
