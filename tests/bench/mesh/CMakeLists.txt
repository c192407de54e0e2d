tessera_library(tessera_mesh_figures
  SOURCES figures.cc measure.cc
  PUBLIC tessera_harness tessera_test_stores tessera_tick_board)
set_target_properties(tessera_mesh_figures PROPERTIES EXCLUDE_FROM_ALL ON)

tessera_benchmark(mesh_bench
  SOURCES mesh_bench.cc
  LIBRARIES tessera_mesh_figures benchmark::benchmark)

tessera_benchmark(gold_bench
  SOURCES gold_bench.cc
  LIBRARIES tessera_gold_trial tessera_mesh_figures)

add_executable(scenes-game EXCLUDE_FROM_ALL scenes/main.cc scenes/places.cc scenes/seams.cc)
target_link_libraries(scenes-game PRIVATE tessera::worker tessera_tick_board)
set_target_properties(scenes-game PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

tessera_benchmark(seamless_bench SOURCES seamless_bench.cc stage.cc LIBRARIES tessera_mesh_figures)
target_compile_definitions(seamless_bench PRIVATE TESSERA_SCENES_GAME="$<TARGET_FILE:scenes-game>")
add_dependencies(seamless_bench scenes-game)

foreach(name admin_bench chaos_bench failover_bench festival_bench postgres_bench recovery_bench
             saturation_bench watching_bench)
  tessera_benchmark(${name} SOURCES ${name}.cc LIBRARIES tessera_mesh_figures)
endforeach()
