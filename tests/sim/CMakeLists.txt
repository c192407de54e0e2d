tessera_library(tessera_simulator
  SOURCES checked_cluster.cc checkers/conservation.cc checkers/no_planned_loss.cc
          checkers/off_the_tick_path.cc checkers/one_owner.cc checkers/saves_and_events.cc
          checkers/settling.cc faults.cc trial.cc workloads/adventures.cc workloads/lookers.cc
          workloads/guests.cc workloads/traders.cc workloads/walkers.cc
  PUBLIC tessera_cluster tessera_events)
# Workloads are compiled apart, so that each is free to choose its names.
file(GLOB workloads workloads/*.cc)
set_source_files_properties(${workloads} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(simulate main.cc)
target_link_libraries(simulate PRIVATE tessera_simulator)
set_target_properties(simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

tessera_test(sim_test
  SOURCES failure_test.cc operation_test.cc players_test.cc seeds_test.cc
          splitting_test.cc steering_test.cc
  LIBRARIES tessera_simulator)
# A seed takes fifty times as long under a sanitizer.
target_compile_definitions(sim_test PRIVATE TESSERA_SEEDS=$<IF:$<BOOL:${TESSERA_SANITIZE}>,15,500>)
set_tests_properties(sim_test PROPERTIES COST 50)
