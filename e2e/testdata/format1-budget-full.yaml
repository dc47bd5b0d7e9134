# Costs per unit, gated by: embedbench measure --budget FILE
format: 1
baseline_version: github.com/yuin/gopher-lua v1.1.2
digest:
  state_full: sha256:3e464fc2571385e8
  state_minimal: sha256:aa74e279917dd2a5
  state_minimal_gc_churn: sha256:b225ecebcc70933a
  compile_execute: sha256:e152f120a41d75d0
  lua_to_go: sha256:f9d7e712a37fa489
  go_to_lua: sha256:3c9edd4b2accd025
  lua_over_go_numeric_table: sha256:85d1382707813f9d
  userdata: sha256:f7a5cf2b19ce6e6a
  api_dense: sha256:579dd62553f521ec
  api_wide_numeric_scan: sha256:1bc8d187415921ec
  api_repeated_record: sha256:78827425dd5df723
  api_unique_record: sha256:b0d0ec5f332bcce3
  api_shared_prefix_unique_record: sha256:67090fdc37cbfcba
  api_generic_map: sha256:b02e64953289b7db
  api_mixed_walk_churn: sha256:9c93d95d1170c84f
  retained_program_graph: sha256:335617cd7d99cf70
  retained_states_full: sha256:ebdda8a5f9fc6051
  retained_states_minimal: sha256:5c5310fdd3a18a07
  retained_dense_tables: sha256:6f27fac0da0c1ca2
  retained_wide_numeric_tables: sha256:5f8b95e8aeb08564
  retained_repeated_records: sha256:da73b0f798f3751c
  retained_unique_records: sha256:a0994c5238a7121a
  retained_generic_maps: sha256:cdfc83607ace7347
  context_loop: sha256:cdb7e2b691d1a19b
  context_call: sha256:a1adec78aacf524f
  document_roundtrip: sha256:180fd1d5175bc814
  sandbox_request: sha256:b90fee7b892296b4
  pooled_request: sha256:8b44ff4a459ae582
  shared_proto: sha256:2e339619e986f68b
  string_patterns: sha256:83c5d70aa341e77b
  string_build: sha256:9c02a6c8e6092c9b
  error_paths: sha256:ebbcdcd49e8101e0
  lua_tables: sha256:f3bfb67c3e275a1b
  lua_calls: sha256:01ce8773f1421456
  coroutine_context: sha256:0bd9c509c4e2bb86
  retained_shared_protos: sha256:44c7b95de1153916
  retained_deleted_keys: sha256:cb9f3bac9686fa52
  retained_sparse_tables: sha256:816b8a9f54cb46b2
  retained_coroutines: sha256:b3d76a055655f8e3
  cold_start: sha256:f2c627a2abefd565
  module_set: sha256:e940becd0d00ee38
  module_reload: sha256:e7b2e7f4edd6e229
  minimal_program: sha256:b13b03793c5c3bc9
metrics:
  state_full:wall:
    baseline: 39.47
    budget: 49.34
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
    baseline: 783
    budget: 861.3
    unit: allocs
    comparator: <=
    severity: fail
  state_minimal:wall:
    baseline: 1.83
    budget: 2.288
    unit: us
    comparator: <=
    severity: warn
  state_minimal:bytes:
    baseline: 109.4
    budget: 120.3
    unit: KiB
    comparator: <=
    severity: fail
  state_minimal:allocs:
    baseline: 20.98
    budget: 23.08
    unit: allocs
    comparator: <=
    severity: fail
  state_minimal_gc_churn:wall:
    baseline: 3.045
    budget: 3.806
    unit: us
    comparator: <=
    severity: warn
  state_minimal_gc_churn:bytes:
    baseline: 109.4
    budget: 120.3
    unit: KiB
    comparator: <=
    severity: fail
  state_minimal_gc_churn:allocs:
    baseline: 21
    budget: 23.1
    unit: allocs
    comparator: <=
    severity: fail
  compile_execute:wall:
    baseline: 93.11
    budget: 116.4
    unit: us
    comparator: <=
    severity: warn
  compile_execute:bytes:
    baseline: 253.1
    budget: 278.4
    unit: KiB
    comparator: <=
    severity: fail
  compile_execute:allocs:
    baseline: 1534
    budget: 1687
    unit: allocs
    comparator: <=
    severity: fail
  lua_to_go:wall:
    baseline: 79.93
    budget: 99.91
    unit: ns
    comparator: <=
    severity: warn
  lua_to_go:bytes:
    baseline: 31.87
    budget: 35.06
    unit: B
    comparator: <=
    severity: fail
  lua_to_go:allocs:
    baseline: 1.093
    budget: 1.202
    unit: allocs
    comparator: <=
    severity: fail
  go_to_lua:wall:
    baseline: 90.41
    budget: 113
    unit: ns
    comparator: <=
    severity: warn
  go_to_lua:bytes:
    baseline: 23.84
    budget: 26.22
    unit: B
    comparator: <=
    severity: fail
  go_to_lua:allocs:
    baseline: 1.062
    budget: 1.168
    unit: allocs
    comparator: <=
    severity: fail
  lua_over_go_numeric_table:wall:
    baseline: 23.84
    budget: 29.8
    unit: us
    comparator: <=
    severity: warn
  lua_over_go_numeric_table:bytes:
    baseline: 22.04
    budget: 24.24
    unit: KiB
    comparator: <=
    severity: fail
  lua_over_go_numeric_table:allocs:
    baseline: 89.11
    budget: 98.02
    unit: allocs
    comparator: <=
    severity: fail
  userdata:wall:
    baseline: 88.84
    budget: 111.1
    unit: ns
    comparator: <=
    severity: warn
  userdata:bytes:
    baseline: 31.74
    budget: 34.91
    unit: B
    comparator: <=
    severity: fail
  userdata:allocs:
    baseline: 1.093
    budget: 1.202
    unit: allocs
    comparator: <=
    severity: fail
  api_dense:wall:
    baseline: 2.033
    budget: 2.541
    unit: us
    comparator: <=
    severity: warn
  api_dense:bytes:
    baseline: 8.719
    budget: 9.591
    unit: KiB
    comparator: <=
    severity: fail
  api_dense:allocs:
    baseline: 5
    budget: 5.5
    unit: allocs
    comparator: <=
    severity: fail
  api_wide_numeric_scan:wall:
    baseline: 10.4
    budget: 13
    unit: us
    comparator: <=
    severity: warn
  api_wide_numeric_scan:bytes:
    baseline: 26.09
    budget: 28.7
    unit: KiB
    comparator: <=
    severity: fail
  api_wide_numeric_scan:allocs:
    baseline: 1026
    budget: 1129
    unit: allocs
    comparator: <=
    severity: fail
  api_repeated_record:wall:
    baseline: 416.6
    budget: 520.8
    unit: ns
    comparator: <=
    severity: warn
  api_repeated_record:bytes:
    baseline: 936
    budget: 1030
    unit: B
    comparator: <=
    severity: fail
  api_repeated_record:allocs:
    baseline: 17
    budget: 18.7
    unit: allocs
    comparator: <=
    severity: fail
  api_unique_record:wall:
    baseline: 411.5
    budget: 514.4
    unit: ns
    comparator: <=
    severity: warn
  api_unique_record:bytes:
    baseline: 936
    budget: 1030
    unit: B
    comparator: <=
    severity: fail
  api_unique_record:allocs:
    baseline: 17
    budget: 18.7
    unit: allocs
    comparator: <=
    severity: fail
  api_shared_prefix_unique_record:wall:
    baseline: 404.5
    budget: 505.6
    unit: ns
    comparator: <=
    severity: warn
  api_shared_prefix_unique_record:bytes:
    baseline: 936
    budget: 1030
    unit: B
    comparator: <=
    severity: fail
  api_shared_prefix_unique_record:allocs:
    baseline: 17
    budget: 18.7
    unit: allocs
    comparator: <=
    severity: fail
  api_generic_map:wall:
    baseline: 88.64
    budget: 110.8
    unit: us
    comparator: <=
    severity: warn
  api_generic_map:bytes:
    baseline: 162.5
    budget: 178.8
    unit: KiB
    comparator: <=
    severity: fail
  api_generic_map:allocs:
    baseline: 1065
    budget: 1172
    unit: allocs
    comparator: <=
    severity: fail
  api_mixed_walk_churn:wall:
    baseline: 3.055
    budget: 3.819
    unit: us
    comparator: <=
    severity: warn
  api_mixed_walk_churn:bytes:
    baseline: 1
    budget: 1.1
    unit: KiB
    comparator: <=
    severity: fail
  api_mixed_walk_churn:allocs:
    baseline: 96
    budget: 105.6
    unit: allocs
    comparator: <=
    severity: fail
  retained_program_graph:retained:
    baseline: 179.5
    budget: 197.5
    unit: KiB
    comparator: <=
    severity: fail
  retained_states_full:retained:
    baseline: 162.4
    budget: 178.6
    unit: KiB
    comparator: <=
    severity: fail
  retained_states_minimal:retained:
    baseline: 109.4
    budget: 120.3
    unit: KiB
    comparator: <=
    severity: fail
  retained_dense_tables:retained:
    baseline: 1.219
    budget: 1.341
    unit: KiB
    comparator: <=
    severity: fail
  retained_wide_numeric_tables:retained:
    baseline: 26.09
    budget: 28.7
    unit: KiB
    comparator: <=
    severity: fail
  retained_repeated_records:retained:
    baseline: 888
    budget: 976.8
    unit: B
    comparator: <=
    severity: fail
  retained_unique_records:retained:
    baseline: 888
    budget: 976.8
    unit: B
    comparator: <=
    severity: fail
  retained_generic_maps:retained:
    baseline: 92.64
    budget: 101.9
    unit: KiB
    comparator: <=
    severity: fail
  context_loop:wall:
    baseline: 11.63
    budget: 14.54
    unit: us
    comparator: <=
    severity: warn
  context_loop:bytes:
    baseline: 7.196
    budget: 7.916
    unit: KiB
    comparator: <=
    severity: fail
  context_loop:allocs:
    baseline: 28.78
    budget: 31.66
    unit: allocs
    comparator: <=
    severity: fail
  context_call:wall:
    baseline: 457.8
    budget: 572.2
    unit: ns
    comparator: <=
    severity: warn
  context_call:bytes:
    baseline: 406.7
    budget: 447.4
    unit: B
    comparator: <=
    severity: fail
  context_call:allocs:
    baseline: 6.056
    budget: 6.662
    unit: allocs
    comparator: <=
    severity: fail
  document_roundtrip:wall:
    baseline: 5.131
    budget: 6.414
    unit: us
    comparator: <=
    severity: warn
  document_roundtrip:bytes:
    baseline: 8.711
    budget: 9.582
    unit: KiB
    comparator: <=
    severity: fail
  document_roundtrip:allocs:
    baseline: 166
    budget: 182.6
    unit: allocs
    comparator: <=
    severity: fail
  sandbox_request:wall:
    baseline: 46.91
    budget: 58.64
    unit: us
    comparator: <=
    severity: warn
  sandbox_request:bytes:
    baseline: 205.3
    budget: 225.8
    unit: KiB
    comparator: <=
    severity: fail
  sandbox_request:allocs:
    baseline: 826.9
    budget: 909.6
    unit: allocs
    comparator: <=
    severity: fail
  pooled_request:wall:
    baseline: 6.79
    budget: 8.488
    unit: us
    comparator: <=
    severity: warn
  pooled_request:bytes:
    baseline: 23.31
    budget: 25.64
    unit: KiB
    comparator: <=
    severity: fail
  pooled_request:allocs:
    baseline: 112.2
    budget: 123.4
    unit: allocs
    comparator: <=
    severity: fail
  shared_proto:wall:
    baseline: 6.297
    budget: 7.871
    unit: us
    comparator: <=
    severity: warn
  shared_proto:bytes:
    baseline: 13.42
    budget: 14.76
    unit: KiB
    comparator: <=
    severity: fail
  shared_proto:allocs:
    baseline: 160.2
    budget: 176.2
    unit: allocs
    comparator: <=
    severity: fail
  string_patterns:wall:
    baseline: 11.04
    budget: 13.8
    unit: us
    comparator: <=
    severity: warn
  string_patterns:bytes:
    baseline: 10.21
    budget: 11.23
    unit: KiB
    comparator: <=
    severity: fail
  string_patterns:allocs:
    baseline: 539.1
    budget: 593
    unit: allocs
    comparator: <=
    severity: fail
  string_build:wall:
    baseline: 10.76
    budget: 13.45
    unit: us
    comparator: <=
    severity: warn
  string_build:bytes:
    baseline: 2.684
    budget: 2.952
    unit: KiB
    comparator: <=
    severity: fail
  string_build:allocs:
    baseline: 132.3
    budget: 145.5
    unit: allocs
    comparator: <=
    severity: fail
  error_paths:wall:
    baseline: 3.785
    budget: 4.731
    unit: us
    comparator: <=
    severity: warn
  error_paths:bytes:
    baseline: 3.508
    budget: 3.859
    unit: KiB
    comparator: <=
    severity: fail
  error_paths:allocs:
    baseline: 80
    budget: 88
    unit: allocs
    comparator: <=
    severity: fail
  lua_tables:wall:
    baseline: 25.73
    budget: 32.16
    unit: us
    comparator: <=
    severity: warn
  lua_tables:bytes:
    baseline: 11.65
    budget: 12.82
    unit: KiB
    comparator: <=
    severity: fail
  lua_tables:allocs:
    baseline: 98.74
    budget: 108.6
    unit: allocs
    comparator: <=
    severity: fail
  lua_calls:wall:
    baseline: 10.73
    budget: 13.41
    unit: us
    comparator: <=
    severity: warn
  lua_calls:bytes:
    baseline: 174.2
    budget: 191.6
    unit: B
    comparator: <=
    severity: fail
  lua_calls:allocs:
    baseline: 4.181
    budget: 4.599
    unit: allocs
    comparator: <=
    severity: fail
  coroutine_context:wall:
    baseline: 7.907
    budget: 9.884
    unit: us
    comparator: <=
    severity: warn
  coroutine_context:bytes:
    baseline: 109.6
    budget: 120.6
    unit: KiB
    comparator: <=
    severity: fail
  coroutine_context:allocs:
    baseline: 24
    budget: 26.4
    unit: allocs
    comparator: <=
    severity: fail
  retained_shared_protos:retained:
    baseline: 119.8
    budget: 131.8
    unit: KiB
    comparator: <=
    severity: fail
  retained_deleted_keys:retained:
    baseline: 15.15
    budget: 16.67
    unit: KiB
    comparator: <=
    severity: fail
  retained_sparse_tables:retained:
    baseline: 40.71
    budget: 44.78
    unit: KiB
    comparator: <=
    severity: fail
  retained_coroutines:retained:
    baseline: 101.9
    budget: 112.1
    unit: KiB
    comparator: <=
    severity: fail
  cold_start:wall:
    baseline: 1.727
    budget: 2.159
    unit: ms
    comparator: <=
    severity: warn
    statistic: p95
  module_set:wall:
    baseline: 1.681
    budget: 2.101
    unit: ms
    comparator: <=
    severity: warn
    statistic: median
  module_reload:wall:
    baseline: 50.54
    budget: 63.17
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
