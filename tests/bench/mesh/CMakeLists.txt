tessera_benchmark(mesh_bench
  SOURCES measure.cc mesh_bench.cc
  LIBRARIES tessera_harness benchmark::benchmark)
