about: The last task with a share goes, so a min that is cut rounds down to whole GPUs.
config: {actions: "allocate, requeue, reclaim, preempt", tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}
steps:
  - {setNode: {name: n1, resources: {gpu: 2}}}
  - {setQuota: {name: p1, min: {gpu: 1}}}
  - {setQuota: {name: q2, min: {gpu: 6}, lend: false}}
  - {setJob: {name: j0, tasks: 0, share: {gpu: 0.6}}}
  - {setTask: {job: j0, id: t0}}
  - {setJob: {name: j2, tasks: 0, resources: {gpu: 1}}}
  - {setTask: {job: j2, id: t0}}
  - {cycle: {}}
  - {removeJob: j0}
  - {cycle: {}}
