add_subdirectory(telemetry)
add_subdirectory(planner)
add_subdirectory(store)
add_subdirectory(leases)
add_subdirectory(dashboard)
add_subdirectory(map)
add_subdirectory(api)

add_executable(tessera-orchestrator main.cc)
target_link_libraries(tessera-orchestrator
  PRIVATE tessera_config tessera_orchestrator_shell tessera_process tessera_store_record CLI11::CLI11)
target_compile_definitions(tessera-orchestrator PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")
