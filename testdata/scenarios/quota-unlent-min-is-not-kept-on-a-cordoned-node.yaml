about: The idle room of a cordoned node is of no use to a quota that does not lend, so its min is kept free on the other nodes.
nodes: [{name: n1, resources: {gpu: 4}}, {name: n2, resources: {gpu: 4}, cordoned: true}]
quotas: [{name: keeper, min: {gpu: 3}, lend: false}]
jobs: [{name: guest, copies: 4, resources: {gpu: 1}}]
events: [{at: 60, setNode: {name: n2, resources: {gpu: 4}}}]
expect:
  binds: {guest: {0: 1, 60: 3}}
