set(default_world_file ${PROJECT_SOURCE_DIR}/examples/caravans/world.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${default_world_file})
file(READ ${default_world_file} default_world)
configure_file(default_world.cc.in default_world.cc @ONLY)

# What the tests' harness shares with the command.
tessera_library(tessera_cli_base
  SOURCES audit_report.cc child.cc leader_search.cc mesh_client.cc render.cc scaler.cc table.cc
  PUBLIC tessera_base tessera_planning_json tessera_process tessera_proto
  PRIVATE tessera_rpc tessera_services)

add_executable(tessera
  audit.cc containers.cc control.cc crew.cc folder_lock.cc line_reader.cc main.cc plan.cc record.cc
  steering.cc store.cc supervised.cc supervisor.cc up.cc world.cc
  ${CMAKE_CURRENT_BINARY_DIR}/default_world.cc)
target_link_libraries(tessera PRIVATE
  tessera_cli_base tessera_config tessera_events tessera_geometry tessera_store
  tessera_store_record tessera_traces CLI11::CLI11 ZLIB::ZLIB)
target_compile_definitions(tessera PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")
# Parsing arguments takes no time, while optimising CLI11 takes half a minute.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)
