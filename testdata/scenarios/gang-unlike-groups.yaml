about: The most constrained group goes first, so the other does not take its only node.
nodes:
  - {name: a, resources: {cpu: 4}, labels: {disk: fast}}
  - {name: b, resources: {cpu: 4}}
jobs:
  - name: mixed
    groups:
      - {name: worker, resources: {cpu: 4}}
      - {name: store, resources: {cpu: 4}, nodeSelector: {disk: fast}}
expect:
  binds: {mixed: {0: 2}}
