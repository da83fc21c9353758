about: What leaves an overfull node is not all free room for an unlent min.
config: {actions: "allocate, requeue", tiers: [{plugins: [{name: expectedruntime}, {name: nodeorder}]}], configurations: [{name: requeue, arguments: {allowEqualPriority: true}}]}
steps:
- {setNode: {name: n1, resources: {gpu: 6}}}
- {setNode: {name: n2, resources: {gpu: 7}}}
- {setQuota: {name: q0, min: {gpu: 5}, lend: false}}
- {setJob: {name: j0, tasks: 0, resources: {gpu: 3}}}
- {setTask: {job: j0, id: t0}}
- {setJob: {name: j2, tasks: 0, resources: {gpu: 1}}}
- {setTask: {job: j2, id: t0}}
- {setTask: {job: j2, id: t1}}
- {cycle: {}}
- {setTask: {job: j0, id: t1, node: n1, leaving: true}}
- {setJob: {name: j6, resources: {gpu: 4}}}
- {cycle: {}}
