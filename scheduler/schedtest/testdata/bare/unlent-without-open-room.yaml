about: A job has room only with a draining node counted, so that more victims may cost it its admission.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: []}
steps:
  - {setNode: {name: n0, resources: {gpu: 8}}}
  - {setNode: {name: n1, resources: {gpu: 3}, labels: {zone: a}}}
  - {setNode: {name: n2, resources: {gpu: 6}}}
  - {setNode: {name: n3, resources: {gpu: 8}}}
  - {setQuota: {name: p0, min: {gpu: 9}, lend: false}}
  - {setQuota: {name: q1, priority: 2}}
  - {setQuota: {name: q2, parent: p0}}
  - {setJob: {name: j0, quota: q2, resources: {gpu: 2}}}
  - {setJob: {name: j1, quota: q2, tasks: 2, resources: {gpu: 3}}}
  - {setJob: {name: j2, quota: q2, resources: {gpu: 2}}}
  - {setJob: {name: j3, tasks: 3, resources: {gpu: 1}}}
  - {setJob: {name: j4, tasks: 4, resources: {gpu: 1}}}
  - {setJob: {name: j6, quota: q1, groups: [{tasks: 2, resources: {gpu: 2}}, {name: b, tasks: 3, resources: {gpu: 2}, nodeSelector: {zone: [a]}}]}}
  - {setNode: {name: n4, resources: {gpu: 5}, labels: {zone: a}, drain: {}}}
  - {cycle: {}}
