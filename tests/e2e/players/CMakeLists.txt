add_executable(plaza-game plaza.cc)
target_link_libraries(plaza-game PRIVATE tessera::worker)
set_target_properties(plaza-game PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# What the tests share with the benchmark.
tessera_library(tessera_plaza_mesh
  SOURCES plaza_mesh.cc
  PUBLIC tessera_client_websocket tessera_harness tessera_tickets)
target_compile_options(tessera_plaza_mesh PRIVATE -O0)
target_compile_definitions(tessera_plaza_mesh PRIVATE
  TESSERA_PLAZA_GAME="$<TARGET_FILE:plaza-game>"
  TESSERA_PLAZA_WORLD="${CMAKE_CURRENT_SOURCE_DIR}/plaza.toml")
add_dependencies(tessera_plaza_mesh plaza-game)

tessera_test(gateway_e2e_test
  SOURCES abuse_test.cc admission_test.cc diagnostics_test.cc operations_test.cc play_test.cc
          raw_socket.cc
  LIBRARIES tessera_plaza_mesh)
target_compile_definitions(gateway_e2e_test PRIVATE
  TESSERA_FORMAT_2_STORE="${PROJECT_SOURCE_DIR}/tests/unit/store/format_2.db")
