about: The leaving tasks of a removed job count in its quota after a restart.
config: {actions: allocate, tiers: [{plugins: [{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}]}]}
steps:
- {setNode: {name: n0, resources: {gpu: 2}}}
- {setNode: {name: n1, resources: {gpu: 5}}}
- {setQuota: {name: q1, max: {gpu: 6}}}
- {setJob: {name: j0, quota: q1, groups: [{tasks: 0, resources: {gpu: 2}}, {name: b, tasks: 0, resources: {gpu: 1}}]}}
- {setTask: {job: j0, id: t0}}
- {setTask: {job: j0, id: t1, group: b}}
- {setJob: {name: j2, quota: q1, priority: 2, tasks: 0, resources: {gpu: 2}}}
- {setTask: {job: j2, id: t0}}
- {setTask: {job: j2, id: t2}}
- {cycle: {}}
- {removeJob: j2}
- {cycle: {}}
- {restart: true}
- {cycle: {}}
