about: Checking the bounds of a search does not change which tasks may move.
config: {actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}
steps:
  - {setNode: {name: n0, resources: {cpu: 6, gpu: 6}}}
  - {setNode: {name: n1, resources: {cpu: 6, gpu: 6}}}
  - {setNode: {name: n3, resources: {cpu: 6, gpu: 5}}}
  - {setNode: {name: n4, resources: {cpu: 6, gpu: 6}}}
  - {setQuota: {name: q1, min: {gpu: 10}}}
  - {setQuota: {name: q2}}
  - {setJob: {name: j0, priority: 2, resources: {cpu: 1, gpu: 2}}}
  - {setJob: {name: j1, resources: {gpu: 1}}}
  - {setJob: {name: j2, resources: {cpu: 1, gpu: 1}, annotations: {volcano.sh/cooldown-time: 30s}}}
  - {setJob: {name: j3, priority: 2, resources: {cpu: 1, gpu: 3}}}
  - {setJob: {name: j4, priority: 2, resources: {cpu: 2}}}
  - {setJob: {name: j5, groups: [{resources: {cpu: 3, gpu: 3}, annotations: {volcano.sh/cooldown-time: 5m}}]}}
  - {setJob: {name: j6, quota: q1, tasks: 2, resources: {cpu: 3, gpu: 1}}}
  - {cycle: {}}
  - {setJob: {name: j7, quota: q2, priority: 3, tasks: 2, resources: {cpu: 1, gpu: 3}, avoid: [{key: host}]}}
  - {setJob: {name: j8, priority: 1, tasks: 2, resources: {cpu: 3, gpu: 1}}}
  - {cycle: {}}
  - {wake: true}
  - {setJob: {name: j10, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 30s}}}
  - {cycle: {}}
  - {report: {outcome: exited, job: j6, pick: 3}}
  - {cycle: {}}
