about: A resource may first appear at any time.
nodes: [{name: n1, resources: {cpu: 4}}]
jobs: [{name: exotic, resources: {example.com/fpga: 1}}]
events: [{at: 30, setNode: {name: n2, resources: {example.com/fpga: 2}}}]
expect:
  binds: {exotic: {30: 1}}
