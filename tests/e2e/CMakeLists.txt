find_package(CURL REQUIRED)

tessera_library(tessera_harness
  SOURCES harness/http.cc harness/json.cc harness/mesh.cc harness/sandbox.cc
  PUBLIC tessera_cli_base
  PRIVATE CURL::libcurl)
target_compile_options(tessera_harness PRIVATE -O0)
target_compile_definitions(tessera_harness PRIVATE
  TESSERA_PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  TESSERA_EXAMPLE_WORLD="${PROJECT_SOURCE_DIR}/examples/caravans/world.toml")
add_dependencies(tessera_harness tessera)

tessera_test(e2e_test
  SOURCES api_test.cc life_cycle_test.cc up_test.cc
  LIBRARIES tessera_harness tessera_event_check tessera_rpc tessera_services)
add_dependencies(tessera_harness tessera-orchestrator tessera-worker)
