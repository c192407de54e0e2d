find_package(CURL REQUIRED)

tessera_library(tessera_tick_board SOURCES game/shared_file.cc game/tick_board.cc)
add_executable(trial-game game/main.cc)
target_link_libraries(trial-game PRIVATE tessera::worker tessera_tick_board)
set_target_properties(trial-game PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

tessera_library(tessera_harness
  SOURCES harness/chaos.cc harness/http.cc harness/json.cc harness/mesh.cc harness/proxy.cc
          harness/sandbox.cc
  PUBLIC tessera_cli_base
  PRIVATE CURL::libcurl)
target_compile_options(tessera_harness PRIVATE -O0)
target_compile_definitions(tessera_harness PRIVATE
  TESSERA_PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  TESSERA_EXAMPLE_WORLD="${PROJECT_SOURCE_DIR}/examples/caravans/world.toml"
  TESSERA_TRIAL_GAME="${CMAKE_CURRENT_BINARY_DIR}/trial-game"
  TESSERA_TRIAL_WORLD="${CMAKE_CURRENT_SOURCE_DIR}/game/world.toml")
add_dependencies(tessera_harness tessera tessera-gateway tessera-orchestrator tessera-worker
                 trial-game)

tessera_library(tessera_gold_trial
  SOURCES harness/gold_trial.cc harness/saved_gold.cc
  PUBLIC tessera_harness
  PRIVATE caravans tessera_store)

tessera_standard_proto(tessera_reflection_proto grpc/reflection/v1alpha/reflection.proto)
tessera_test(e2e_test
  SOURCES admin_test.cc api_test.cc caravans_test.cc life_cycle_test.cc steering_test.cc up_test.cc
  LIBRARIES tessera_harness tessera_event_check tessera_gold_trial tessera_rpc tessera_services
            tessera_health_proto tessera_reflection_proto tessera_test_stores)
target_compile_definitions(e2e_test PRIVATE
  TESSERA_RELEASED_STORE="${PROJECT_SOURCE_DIR}/tests/unit/store/format_1.db")

tessera_test(fault_test
  SOURCES faults/game_test.cc faults/orchestrator_test.cc faults/store_test.cc faults/worker_test.cc
  LIBRARIES tessera_harness tessera_test_stores)
# The longest starts first.
set_tests_properties(fault_test PROPERTIES COST 100)

add_subdirectory(players)
