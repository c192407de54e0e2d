tessera_benchmark(geometry_bench
  SOURCES geometry_bench.cc
  LIBRARIES tessera_geometry tessera_config benchmark::benchmark_main)
