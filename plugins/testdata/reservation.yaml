about: A job that ends exactly at the reserved start may go, and one a second longer may not.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: running, resources: {gpu: 6}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 1, resources: {gpu: 8}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: over, at: 2, resources: {gpu: 1}, runtime: 99, annotations: {kai.scheduler/expected-runtime: "99"}}
  - {name: exact, at: 2, resources: {gpu: 1}, runtime: 98, annotations: {kai.scheduler/expected-runtime: "98"}}
expect: {binds: {exact: {2: 1}, big: {100: 1}, over: {110: 1}}}
---
about: Long jobs may use what the reserved job leaves over, and no more.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: running, resources: {gpu: 4}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 1, resources: {gpu: 6}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: long, at: 2, resources: {gpu: 1}, copies: 3}
expect: {binds: {long: {2: 2, 110: 1}, big: {100: 1}}}
---
about: A long job is steered to a node that the reserved job cannot use.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: a, resources: {gpu: 8}}, {name: b, resources: {gpu: 2}}]
jobs:
  - {name: running, resources: {gpu: 6}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 1, resources: {gpu: 8}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: long, at: 2, resources: {gpu: 2}}
expect: {binds: {long: {2: 1}, big: {100: 1}}, nodes: {long: [b]}}
---
about: The reserved job moves to other nodes if that lets a long one start.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, copies: 3, resources: {gpu: 1}}]
jobs:
  - {name: brief, resources: {gpu: 1}, runtime: 1, annotations: {kai.scheduler/expected-runtime: "1"}}
  - {name: running, resources: {gpu: 1}, tasks: 2, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 2, resources: {gpu: 1}, tasks: 2, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: long, at: 3, resources: {gpu: 1}}
expect: {binds: {long: {3: 1}, big: {100: 2}}, nodes: {long: [n-0]}}
---
about: An overdue job is taken to end now, which needs no event to take effect.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: first, resources: {gpu: 3}, runtime: 1000, annotations: {kai.scheduler/expected-runtime: "50"}}
  - {name: second, resources: {gpu: 3}, runtime: 1000, annotations: {kai.scheduler/expected-runtime: "80"}}
  - {name: big, at: 1, resources: {gpu: 5}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: long, at: 2, resources: {gpu: 2}}
expect: {binds: {long: {80: 1}, big: {1000: 1}}}
---
about: With no start in sight, only jobs that compete for its nodes wait.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: a, resources: {gpu: 8, cpu: 1}}, {name: b, resources: {gpu: 1}}]
jobs:
  - {name: running, resources: {gpu: 6}, runtime: 100}
  - {name: big, at: 1, resources: {gpu: 8}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: rival, at: 2, resources: {gpu: 2}, runtime: 5, annotations: {kai.scheduler/expected-runtime: "5"}}
  - {name: elsewhere, at: 2, resources: {gpu: 1}}
  - {name: unlike, at: 2, resources: {cpu: 1}}
expect: {binds: {elsewhere: {2: 1}, unlike: {2: 1}, big: {100: 1}, rival: {110: 1}}, nodes: {elsewhere: [b]}}
---
about: A job that could never fit blocks nobody, and the next one gets the reservation.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, copies: 2, resources: {gpu: 4}}]
jobs:
  - {name: running, resources: {gpu: 3}, tasks: 2, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: huge, at: 1, resources: {gpu: 9}}
  - {name: wide, at: 1, resources: {gpu: 5}}
  - {name: big, at: 2, resources: {gpu: 4}, tasks: 2, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: long, at: 3, resources: {gpu: 1}}
  - {name: short, at: 3, resources: {gpu: 1}, runtime: 5, annotations: {kai.scheduler/expected-runtime: "5"}}
expect: {binds: {short: {3: 1}, big: {100: 2}, long: {110: 1}}}
---
about: A job at its quota's max, with no start in sight, holds back only that quota.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
quotas: [{name: a, max: {gpu: 4}}]
jobs:
  - {name: running, resources: {gpu: 2}, quota: a, runtime: 100}
  - {name: big, at: 1, resources: {gpu: 4}, quota: a, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: inside, at: 2, resources: {gpu: 1}, quota: a}
  - {name: outside, at: 2, resources: {gpu: 1}}
expect: {binds: {outside: {2: 1}, big: {100: 1}, inside: {110: 1}}}
---
about: A long job may not take the quota that the reserved job needs.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
quotas: [{name: a, max: {gpu: 4}}]
jobs:
  - {name: running, resources: {gpu: 2}, quota: a, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 1, resources: {gpu: 4}, quota: a, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: inside, at: 2, resources: {gpu: 1}, quota: a}
  - {name: outside, at: 2, resources: {gpu: 1}}
expect: {binds: {outside: {2: 1}, big: {100: 1}, inside: {110: 1}}}
---
about: A job of higher priority goes ahead of the reserved one.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: running, resources: {gpu: 6}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 1, resources: {gpu: 8}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: urgent, at: 2, resources: {gpu: 2}, priority: 1, runtime: 200, annotations: {kai.scheduler/expected-runtime: "200"}}
expect: {binds: {urgent: {2: 1}, big: {202: 1}}}
---
about: A later job may evict, if it leaves the reserved job its room.
config: {actions: "allocate, preempt", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: running, resources: {gpu: 6}, preemptible: false, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: low, resources: {gpu: 2}, runtime: 50, annotations: {kai.scheduler/expected-runtime: "50"}}
  - {name: big, at: 1, resources: {gpu: 8}, priority: 2, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: long, at: 2, resources: {gpu: 2}, priority: 1}
  - {name: short, at: 3, resources: {gpu: 2}, priority: 1, runtime: 60, annotations: {kai.scheduler/expected-runtime: "60"}}
expect: {binds: {short: {3: 1}, big: {100: 1}, long: {110: 1}}, evictions: {low: {3: 1}}}
---
about: The reservation survives a restart.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
events: [{at: 10, restart: true}]
jobs:
  - {name: running, resources: {gpu: 6}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 1, resources: {gpu: 8}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: long, at: 20, resources: {gpu: 2}}
  - {name: short, at: 20, resources: {gpu: 2}, runtime: 80, annotations: {kai.scheduler/expected-runtime: "80"}}
expect: {binds: {short: {20: 1}, big: {100: 1}, long: {110: 1}}}
---
about: By default gaps are filled in order.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: running, resources: {gpu: 6}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 1, resources: {gpu: 8}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: slow, at: 2, resources: {gpu: 2}, runtime: 90, annotations: {kai.scheduler/expected-runtime: "90"}}
  - {name: quick, at: 2, resources: {gpu: 2}, runtime: 20, annotations: {kai.scheduler/expected-runtime: "20"}}
expect: {binds: {slow: {2: 1}, big: {100: 1}, quick: {110: 1}}}
---
about: With shortest, by expected runtime.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation, arguments: {backfillOrder: shortest}}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: running, resources: {gpu: 6}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 1, resources: {gpu: 8}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "10"}}
  - {name: slow, at: 2, resources: {gpu: 2}, runtime: 90, annotations: {kai.scheduler/expected-runtime: "90"}}
  - {name: quick, at: 2, resources: {gpu: 2}, runtime: 20, annotations: {kai.scheduler/expected-runtime: "20"}}
expect: {binds: {quick: {2: 1}, big: {100: 1}, slow: {110: 1}}}
---
about: With shortest, the first job still starts first if it fits.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation, arguments: {backfillOrder: shortest}}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: first, resources: {gpu: 4}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: second, resources: {gpu: 4}, runtime: 50, annotations: {kai.scheduler/expected-runtime: "50"}}
  - {name: quick, resources: {gpu: 4}, runtime: 1, annotations: {kai.scheduler/expected-runtime: "1"}}
expect: {binds: {first: {0: 1}, second: {0: 1}, quick: {50: 1}}}
---
about: The explanation gives the reserved start.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
until: 10
jobs:
  - {name: running, resources: {gpu: 6}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: big, at: 1, resources: {gpu: 8}}
  - {name: long, at: 2, resources: {gpu: 2}}
expect: {waiting: {big: "1970-01-01T00:01:40Z", long: reservation}}
---
about: A bad expected runtime gives one warning, though two plugins read it.
config: {actions: "allocate", tiers: [{plugins: [{name: reservation}, {name: expectedruntime}]}]}
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: j, resources: {gpu: 1}, runtime: 10, annotations: {kai.scheduler/expected-runtime: "soon"}}
expect: {binds: {j: {0: 1}}, warnings: [expected-runtime]}
---
about: A new job that takes the reservation over wakes those that waited for the old one.
config: {actions: allocate, tiers: [{plugins: [{name: reservation}]}]}
nodes: [{name: n, resources: {gpu: 8, cpu: 8}}]
jobs:
  - {name: running, resources: {gpu: 6, cpu: 6}}
  - {name: big, at: 1, resources: {gpu: 8}}
  - {name: small, at: 2, resources: {gpu: 2}}
  - {name: urgent, at: 3, priority: 1, resources: {cpu: 8}}
expect: {binds: {small: {3: 1}}}
---
about: A job that could use a node of an earlier reserved job gets no reservation of its own.
config: {actions: allocate, tiers: [{plugins: [{name: reservation}]}]}
until: 1h
nodes: [{name: a, resources: {gpu: 8}}, {name: b, resources: {gpu: 4}}]
jobs:
  - {name: on-a, resources: {gpu: 8}}
  - {name: on-b, resources: {gpu: 2}}
  - {name: first, at: 1, resources: {gpu: 8}}
  - {name: second, at: 2, resources: {gpu: 4}}
  - {name: small, at: 3, resources: {gpu: 2}}
expect: {binds: {small: {3: 1}}}
---
about: An owed job of another quota is held if the reserved job is owed too.
config: {actions: allocate, tiers: [{plugins: [{name: reservation}]}]}
until: 1h
nodes: [{name: n, resources: {gpu: 8}}]
quotas: [{name: a, min: {gpu: 6}}, {name: b, min: {gpu: 2}}]
jobs:
  - {name: running, resources: {gpu: 4}}
  - {name: large, at: 1, quota: a, resources: {gpu: 6}}
  - {name: small, at: 2, quota: b, resources: {gpu: 2}}
expect: {binds: {small: {}}}
---
about: A held job goes when the reserved job ceases to be owed.
config: {actions: allocate, tiers: [{plugins: [{name: reservation}]}]}
until: 1h
nodes: [{name: n, resources: {gpu: 8}}]
quotas: [{name: a, min: {gpu: 6}}, {name: b, min: {gpu: 2}}]
jobs:
  - {name: running, resources: {gpu: 4}}
  - {name: large, at: 1, quota: a, resources: {gpu: 6}}
  - {name: small, at: 2, quota: b, resources: {gpu: 2}}
  - {name: urgent, at: 3, quota: a, priority: 1, resources: {gpu: 1}}
expect: {binds: {urgent: {3: 1}, small: {3: 1}}}
---
about: A held job goes when it comes to be owed.
config: {actions: allocate, tiers: [{plugins: [{name: reservation}]}]}
until: 1h
nodes: [{name: n, resources: {gpu: 8}}]
quotas: [{name: b, min: {gpu: 2}}]
jobs:
  - {name: running, resources: {gpu: 4}}
  - {name: brief, quota: b, runtime: 50, resources: {gpu: 1}}
  - {name: large, at: 1, resources: {gpu: 6}}
  - {name: small, at: 2, quota: b, resources: {gpu: 2}}
expect: {binds: {small: {50: 1}}}
---
about: A long share may use what the reserved share leaves of a device, and no more.
config: {actions: allocate, tiers: [{plugins: [{name: reservation}]}]}
until: 1h
nodes: [{name: n, resources: {gpu: 1}, devices: [gpu]}]
jobs:
  - {name: running, share: {gpu: 0.5}, runtime: 100, annotations: {kai.scheduler/expected-runtime: "100"}}
  - {name: large, at: 1, share: {gpu: 0.7}}
  - {name: over, at: 2, share: {gpu: 0.4}}
  - {name: exact, at: 2, share: {gpu: 0.3}}
expect: {binds: {exact: {2: 1}, large: {100: 1}, over: {}}}
