actions: allocate, preempt
tiers:
  - plugins:
      - name: licence
        arguments: {seats: 2}
      - name: budget
      - name: fabric
      - name: binpack
