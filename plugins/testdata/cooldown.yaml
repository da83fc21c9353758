about: The key with dashes works.
config: {tiers: [{plugins: [{name: cdp}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}, annotations: {volcano.sh/preempt-stable-time: "40"}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {40: 1}}}
---
about: The present key beats an older one.
config: {tiers: [{plugins: [{name: cdp}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}, annotations: {volcano.sh/preempt_stable_time: "40", volcano.sh/cooldown-time: 1d}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {86400: 1}}}
---
about: A label beats an annotation, whatever their keys.
config: {tiers: [{plugins: [{name: cdp}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}, labels: {volcano.sh/preempt_stable_time: "40"}, annotations: {volcano.sh/cooldown-time: 1d}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {40: 1}}}
---
about: The default covers a job that names none, and max does not cap it.
config: {tiers: [{plugins: [{name: cooldown, arguments: {default: 5m, max: 1m}}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {300: 1}}}
---
about: A job may ask for less than the default.
config: {tiers: [{plugins: [{name: cdp, arguments: {default: 5m}}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: "0"}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {1: 1}}}
---
about: Max caps what a job asks for.
config: {tiers: [{plugins: [{name: cdp, arguments: {max: 60}}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 1w}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {60: 1}}}
---
about: A max of zero lets no job ask.
config: {tiers: [{plugins: [{name: cdp, arguments: {max: 0}}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 1w}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {1: 1}}}
---
about: A negative value gives a warning and the default.
config: {tiers: [{plugins: [{name: cdp, arguments: {default: 30}}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: -5m}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {30: 1}}, warnings: [cooldown-time]}
---
about: A plugin that is not listed is off.
config: {tiers: [{plugins: [{name: gang}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 1w}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {1: 1}}}
---
about: Its switch frees preemption of the cooldown.
config: {tiers: [{plugins: [{name: cdp, enablePreemptable: false}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
jobs:
  - {name: low, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 1w}}
  - {name: high, at: 1, priority: 1, resources: {gpu: 1}}
expect: {evictions: {low: {1: 1}}}
---
about: The switch of preemption leaves reclaim bound.
config: {tiers: [{plugins: [{name: cdp, enabledPreemptable: false, arguments: {default: 60}}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
quotas: [{name: a, min: {gpu: 1}}, {name: b}]
jobs:
  - {name: borrower, quota: b, resources: {gpu: 1}}
  - {name: owner, at: 1, quota: a, resources: {gpu: 1}}
expect: {evictions: {borrower: {60: 1}}}
---
about: Its own switch frees reclaim.
config: {tiers: [{plugins: [{name: cdp, enabledReclaimable: false, arguments: {default: 60}}]}]}
nodes: [{name: n, resources: {gpu: 1}}]
quotas: [{name: a, min: {gpu: 1}}, {name: b}]
jobs:
  - {name: borrower, quota: b, resources: {gpu: 1}}
  - {name: owner, at: 1, quota: a, resources: {gpu: 1}}
expect: {evictions: {borrower: {1: 1}}}
---
about: A job whose cooldown ends by the kept time may start, and one a second longer may not.
until: 1h
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: first, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: "600"}}
  - {name: urgent, at: 1, priority: 1, resources: {gpu: 8}}
  - {name: over, at: 100, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: "501"}}
  - {name: exact, at: 100, resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: "500"}}
  - {name: none, at: 100, resources: {gpu: 1}}
expect: {binds: {exact: {100: 1}, none: {100: 1}, urgent: {600: 1}, over: {}}, evictions: {first: {600: 1}, exact: {600: 1}, none: {600: 1}}}
---
about: A job with a cooldown is steered to room that the waiting one can do without.
until: 1h
nodes: [{name: a, resources: {gpu: 8}}, {name: b, resources: {gpu: 4}}]
jobs:
  - {name: first, resources: {gpu: 6}, annotations: {volcano.sh/cooldown-time: "600"}}
  - {name: urgent, at: 1, priority: 1, resources: {gpu: 8}}
  - {name: late, at: 100, resources: {gpu: 2}, annotations: {volcano.sh/cooldown-time: 1h}}
expect: {binds: {late: {100: 1}, urgent: {600: 1}}, nodes: {late: [b]}, evictions: {first: {600: 1}}}
---
about: The kept time is the earliest of any plan, though the youngest victims are the cheapest.
until: 1h
nodes: [{name: n, copies: 3, resources: {gpu: 8}}]
jobs:
  - {name: oldest, resources: {gpu: 6}, annotations: &c {volcano.sh/cooldown-time: "600"}}
  - {name: younger, at: 100, resources: {gpu: 8}, annotations: *c}
  - {name: youngest, at: 200, resources: {gpu: 8}, annotations: *c}
  - {name: urgent, at: 201, priority: 1, resources: {gpu: 8}}
  - {name: late, at: 250, resources: {gpu: 2}, annotations: {volcano.sh/cooldown-time: "400"}}
expect: {binds: {urgent: {600: 1}, late: {}}, evictions: {oldest: {600: 1}}}
---
about: A job that the waiting one could not evict is not held.
until: 1h
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: first, resources: {gpu: 1}, annotations: &c {volcano.sh/cooldown-time: "600"}}
  - {name: urgent, at: 1, priority: 1, resources: {gpu: 8}}
  - {name: equal, at: 100, priority: 1, resources: {gpu: 1}, annotations: *c}
expect: {binds: {equal: {100: 1}, urgent: {}}}
---
about: A borrower's cooldowns cannot starve a job that takes back its guarantee, and a restart changes nothing.
until: 1h
nodes: [{name: n, resources: {gpu: 8}}]
quotas: [{name: owner, min: {gpu: 8}}, {name: borrower}]
events: [{at: 50, restart: true}]
jobs:
  - {name: first, quota: borrower, resources: {gpu: 1}, annotations: &c {volcano.sh/cooldown-time: "600"}}
  - {name: owed, at: 1, quota: owner, resources: {gpu: 8}}
  - {name: second, at: 100, quota: borrower, priority: 9, resources: {gpu: 1}, annotations: *c}
expect: {binds: {owed: {600: 1}, second: {}}, evictions: {first: {600: 1}}}
---
about: A held job says for whom.
until: 200
nodes: [{name: n, resources: {gpu: 8}}]
jobs:
  - {name: first, resources: {gpu: 1}, annotations: &c {volcano.sh/cooldown-time: "600"}}
  - {name: urgent, at: 1, priority: 1, resources: {gpu: 8}}
  - {name: second, at: 100, resources: {gpu: 1}, annotations: *c}
expect: {waiting: {second: urgent}}
