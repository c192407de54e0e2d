tessera_benchmark(gateway_bench
  SOURCES gateway_bench.cc
  LIBRARIES tessera_bots tessera_mesh_figures tessera_plaza_mesh)
