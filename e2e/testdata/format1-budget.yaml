# Costs per unit, gated by: embedbench measure --budget FILE
format: 1
baseline_version: github.com/yuin/gopher-lua v1.1.2
digest:
  state_full: sha256:3e464fc2571385e8
  retained_dense_tables: sha256:6f27fac0da0c1ca2
  cold_start: sha256:f2c627a2abefd565
  module_set: sha256:e940becd0d00ee38
  module_reload: sha256:e7b2e7f4edd6e229
  minimal_program: sha256:b13b03793c5c3bc9
metrics:
  state_full:wall:
    baseline: 70.67
    budget: 88.34
    unit: us
    comparator: <=
    severity: warn
  state_full:bytes:
    baseline: 173.2
    budget: 190.5
    unit: KiB
    comparator: <=
    severity: fail
  state_full:allocs:
    baseline: 782.9
    budget: 861.2
    unit: allocs
    comparator: <=
    severity: fail
  retained_dense_tables:retained:
    baseline: 1.219
    budget: 1.341
    unit: KiB
    comparator: <=
    severity: fail
  cold_start:wall:
    baseline: 2.319
    budget: 2.899
    unit: ms
    comparator: <=
    severity: warn
    statistic: p95
  module_set:wall:
    baseline: 3.047
    budget: 3.809
    unit: ms
    comparator: <=
    severity: warn
    statistic: median
  module_reload:wall:
    baseline: 94.45
    budget: 118.1
    unit: us
    comparator: <=
    severity: warn
    statistic: median
  minimal_program:size:
    baseline: 2.676
    budget: 2.944
    unit: MiB
    comparator: <=
    severity: fail
