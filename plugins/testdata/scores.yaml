about: With no scorer the smallest name wins.
config: {tiers: [{plugins: [{name: gang}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [a-middling]}}
---
about: By default CPU and memory are spread.
config: {tiers: [{plugins: [{name: resource-strategy-fit}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [roomy]}}
---
about: A weight of zero turns the scorer off.
config: {tiers: [{plugins: [{name: resource-strategy-fit, arguments: {resourceStrategyFitWeight: 0}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [a-middling]}}
---
about: So does its switch.
config: {tiers: [{plugins: [{name: resource-strategy-fit, enableNodeOrder: false}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [a-middling]}}
---
about: A pattern matches.
config: {tiers: [{plugins: [{name: resource-strategy-fit, arguments: {resources: {x.io/*: {type: MostAllocated}}}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [few-gpus]}}
---
about: The longest prefix wins.
config: {tiers: [{plugins: [{name: resource-strategy-fit, arguments: {resources: {x*: {type: MostAllocated}, x.io/*: {type: LeastAllocated}, x.*: {type: MostAllocated}}}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [few-cpus]}}
---
about: An exact name beats any pattern.
config: {tiers: [{plugins: [{name: resource-strategy-fit, arguments: {resources: {x.io/gpu*: {type: MostAllocated}, x.io/gpu: {type: LeastAllocated}}}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [few-cpus]}}
---
about: A job sets the strategy alone.
config: {tiers: [{plugins: [{name: resource-strategy-fit}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}, annotations: {volcano.sh/resource-strategy-scoring-type: MostAllocated}}]
expect: {nodes: {j: [few-cpus]}}
---
about: A job sets the weights alone.
config: {tiers: [{plugins: [{name: resource-strategy-fit}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}, annotations: {volcano.sh/resource-strategy-weight: '{"cpu": 1}'}}]
expect: {nodes: {j: [few-gpus]}}
---
about: Its weights keep the configured strategy.
config: {tiers: [{plugins: [{name: resource-strategy-fit, arguments: {resources: {x.io/gpu: {type: MostAllocated}, cpu: {type: MostAllocated, weight: 9}}}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}, annotations: {volcano.sh/resource-strategy-weight: '{"x.io/gpu": 1}'}}]
expect: {nodes: {j: [few-gpus]}}
---
about: A job sets both.
config: {tiers: [{plugins: [{name: resource-strategy-fit}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}, annotations: {volcano.sh/resource-strategy-scoring-type: MostAllocated, volcano.sh/resource-strategy-weight: '{"cpu": 1, "memory": 9}'}}]
expect: {nodes: {j: [few-gpus]}}
---
about: A bad strategy gives a warning, and leaves the weights.
config: {tiers: [{plugins: [{name: resource-strategy-fit}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}, annotations: {volcano.sh/resource-strategy-scoring-type: Most, volcano.sh/resource-strategy-weight: '{"cpu": 1}'}}]
expect: {nodes: {j: [few-gpus]}, warnings: [scoring-type]}
---
about: A negative weight gives a warning and the default.
config: {tiers: [{plugins: [{name: resource-strategy-fit}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}, annotations: {volcano.sh/resource-strategy-weight: '{"cpu": -1}'}}]
expect: {nodes: {j: [roomy]}, warnings: [strategy-weight]}
---
about: So do weights that are not JSON.
config: {tiers: [{plugins: [{name: resource-strategy-fit}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}, annotations: {volcano.sh/resource-strategy-weight: cpu=1}}]
expect: {nodes: {j: [roomy]}, warnings: [strategy-weight]}
---
about: Binpack packs CPU and memory, whatever the job says.
config: {tiers: [{plugins: [{name: binpack}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}, annotations: {volcano.sh/resource-strategy-scoring-type: LeastAllocated}}]
expect: {nodes: {j: [few-cpus]}}
---
about: Binpack weighs them.
config: {tiers: [{plugins: [{name: binpack, arguments: {binpack.memory: 9}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [few-gpus]}}
---
about: Binpack packs what it lists.
config: {tiers: [{plugins: [{name: binpack, arguments: {binpack.resources: x.io/gpu}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [few-gpus]}}
---
about: Binpack weighs what it lists.
config: {tiers: [{plugins: [{name: binpack, arguments: {binpack.resources: x.io/gpu, binpack.resources.x.io/gpu: 0.1}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [few-cpus]}}
---
about: Nodeorder spreads.
config: {tiers: [{plugins: [{name: nodeorder}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [roomy]}}
---
about: Nodeorder packs when that weighs more.
config: {tiers: [{plugins: [{name: nodeorder, arguments: {mostrequested.weight: 2}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [few-cpus]}}
---
about: Scores of several plugins add up.
config: {tiers: [{plugins: [{name: nodeorder}, {name: binpack, arguments: {binpack.weight: 2}}]}]}
nodes:
  - {name: a-middling, resources: {cpu: 4, memory: 4, x.io/gpu: 4}}
  - {name: few-cpus, resources: {cpu: 1, memory: 8, x.io/gpu: 8}}
  - {name: few-gpus, resources: {cpu: 8, memory: 2, x.io/gpu: 1}}
  - {name: roomy, resources: {cpu: 6, memory: 6, x.io/gpu: 6}}
jobs: [{name: j, resources: {cpu: 1, memory: 1, x.io/gpu: 1}}]
expect: {nodes: {j: [few-cpus]}}
---
about: Jobs that differ only in an annotation do not share a ranking.
config: {tiers: [{plugins: [{name: resource-strategy-fit}]}]}
nodes: [{name: large, resources: {cpu: 64}}, {name: small, resources: {cpu: 8}}]
jobs:
  - {name: plain, resources: {cpu: 1}}
  - {name: packed, resources: {cpu: 1}, annotations: {volcano.sh/resource-strategy-scoring-type: MostAllocated}}
expect: {nodes: {plain: [large], packed: [small]}}
---
about: With no file, every requested resource is packed.
nodes: [{name: a, resources: {fpga: 8}}, {name: b, resources: {fpga: 2}}]
jobs: [{name: j, resources: {fpga: 1}}]
expect: {nodes: {j: [b]}}
---
about: The weight of SRA is 1 if it is left out, and its resources may be a list.
config: {tiers: [{plugins: [{name: resource-strategy-fit, arguments: {sra: {enable: true, resources: [gpu]}}}]}]}
nodes: [{name: a, resources: {cpu: 8, gpu: 1}}, {name: b, resources: {cpu: 8}}]
jobs: [{name: j, resources: {cpu: 1}}]
expect: {nodes: {j: [b]}}
