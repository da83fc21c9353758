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
