about: Nobody uses the guarantee of a quota that does not lend, until it does.
nodes: [{name: n1, resources: {gpu: 4}}]
quotas: [{name: keeper, min: {gpu: 3}, lend: false}]
jobs: [{name: guest, copies: 4, resources: {gpu: 1}}]
events: [{at: 60, setQuota: {name: keeper, min: {gpu: 3}}}]
expect:
  binds: {guest: {0: 1, 60: 3}}
