about: Nor onto the claim of another victim that is being moved.
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 4}, labels: {host: n0, zone: b}}}
  - {setNode: {name: n1, resources: {gpu: 5}, labels: {zone: b}}}
  - {setNode: {name: n2, resources: {gpu: 6}, taints: [{key: special, value: yes}]}}
  - {setNode: {name: n3, resources: {gpu: 3}}}
  - {setQuota: {name: q3}}
  - {setJob: {name: j1, groups: [{resources: {gpu: 1}, nodeSelector: {zone: [b]}, avoid: [{key: host}]}, {name: b, tasks: 2, resources: {gpu: 1}, tolerations: [{key: special}]}]}}
  - {setJob: {name: j3, resources: {gpu: 1}}}
  - {setJob: {name: j5, groups: [{resources: {gpu: 1}, nodeSelector: {zone: [b]}, avoid: [{key: host}]}, {name: b, tasks: 2, resources: {gpu: 1}, tolerations: [{key: special}]}]}}
  - {cycle: {}}
  - {setJob: {name: j7, priority: 3, resources: {gpu: 2}, nodeSelector: {zone: [b]}}}
  - {setJob: {name: j8, quota: q3, priority: 3, groups: [{name: b, tasks: 2, resources: {gpu: 2}}]}}
  - {cycle: {}}
  - {wake: true}
  - {cycle: {}}

