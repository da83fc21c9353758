about: A label beats an annotation, and a group's value beats its job's.
nodes: [{name: a, resources: {gpu: 1}}, {name: b, resources: {fpga: 1}}]
jobs:
  - {name: labelled, resources: {gpu: 1}, labels: {volcano.sh/cooldown-time: 1m}, annotations: {volcano.sh/cooldown-time: 1h}}
  - name: grouped
    labels: {volcano.sh/cooldown-time: 1h}
    groups: [{resources: {fpga: 1}, annotations: {volcano.sh/cooldown-time: 2m}}]
  - {name: wants-gpu, at: 10, priority: 9, resources: {gpu: 1}}
  - {name: wants-fpga, at: 10, priority: 9, resources: {fpga: 1}}
expect:
  evictions: {labelled: {60: 1}, grouped: {120: 1}}
