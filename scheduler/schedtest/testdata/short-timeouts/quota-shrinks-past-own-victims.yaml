about: a job wakes when less use makes it owed without its own victims
config: {actions: "allocate, preempt, reclaim, requeue", tiers: [{plugins: [{name: cdp, arguments: {default: 10s, max: 1m}}, {name: nominatednode, arguments: {timeout: 1m}}, {name: expectedruntime}, {name: resource-strategy-fit, arguments: {sra: {enable: true, resources: gpu}}}]}]}
steps:
  - {setNode: {name: n0, resources: {gpu: 4}}}
  - {setNode: {name: n1, resources: {gpu: 4}}}
  - {setNode: {name: n3, resources: {cpu: 8, gpu: 8}}}
  - {setQuota: {name: p0, min: {gpu: 13}}}
  - {setQuota: {name: p1, min: {cpu: 2}, lend: false}}
  - {setQuota: {name: q1, min: {gpu: 10}, weight: 0}}
  - {setJob: {name: j0, tasks: 2, resources: {cpu: 3}}}
  - {setJob: {name: j1, quota: q1, priority: 2, resources: {gpu: 2}}}
  - {setJob: {name: j3, quota: q1, tasks: 2, resources: {gpu: 4}, annotations: {volcano.sh/cooldown-time: 0s}}}
  - {setJob: {name: j6, quota: q1, priority: 1, tasks: 2, resources: {cpu: 1, gpu: 3}}}
  - {cycle: {}}
  - {advance: 10s}
  - {evict: {job: j1}}
  - {cycle: {}}
