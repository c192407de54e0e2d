tessera_benchmark(diagnostics_bench
  SOURCES diagnostics_bench.cc
  LIBRARIES tessera_diagnostics benchmark::benchmark_main)
