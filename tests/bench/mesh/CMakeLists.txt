tessera_library(tessera_mesh_figures
  SOURCES figures.cc measure.cc
  PUBLIC tessera_harness tessera_test_stores tessera_tick_board)
set_target_properties(tessera_mesh_figures PROPERTIES EXCLUDE_FROM_ALL ON)

tessera_benchmark(mesh_bench
  SOURCES mesh_bench.cc
  LIBRARIES tessera_mesh_figures benchmark::benchmark)

foreach(name chaos_bench failover_bench postgres_bench recovery_bench saturation_bench)
  tessera_benchmark(${name} SOURCES ${name}.cc LIBRARIES tessera_mesh_figures)
endforeach()
