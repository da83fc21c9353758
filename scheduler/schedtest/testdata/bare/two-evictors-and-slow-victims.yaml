about: Two jobs evict, and each waits for the slow victims of the other.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n1, resources: {cpu: 2, gpu: 2}}}
  - {setNode: {name: n2, resources: {gpu: 3}}}
  - {setQuota: {name: q0, min: {gpu: 4}}}
  - {setQuota: {name: q2}}
  - {setJob: {name: j0, quota: q2, groups: [{resources: {cpu: 2}, grace: 11m40s}, {name: b, resources: {gpu: 1}}]}}
  - {setJob: {name: j1, quota: q0, groups: [{name: b, resources: {gpu: 2}}]}}
  - {setJob: {name: j2, quota: q2, groups: [{resources: {gpu: 1}, grace: 11m40s}]}}
  - {cycle: {}}
  - {setJob: {name: j4, quota: q2, priority: 3, minAvailable: 1, groups: [{resources: {gpu: 1}}, {name: b, resources: {gpu: 2}}], grace: 11m40s}}
  - {setJob: {name: j5, quota: q0, priority: 2, groups: [{resources: {gpu: 1}}, {name: b, resources: {gpu: 3}}]}}
  - {drain: {slow: true, grace: 11m40s}}
