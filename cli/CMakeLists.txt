set(default_world_file ${PROJECT_SOURCE_DIR}/examples/caravans/world.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${default_world_file})
file(READ ${default_world_file} default_world)
configure_file(default_world.cc.in default_world.cc @ONLY)

# What the tests' harness shares with the command, and what handles large answers.
tessera_library(tessera_cli_base
  SOURCES audit_report.cc child.cc leader_search.cc line_reader.cc mesh_client.cc render.cc
          scaler.cc table.cc
  PUBLIC tessera_base tessera_planning_json tessera_process tessera_proto
  PRIVATE tessera_rpc tessera_services ZLIB::ZLIB)

tessera_library(tessera_cli_arguments
  SOURCES arguments/help.cc arguments/mistakes.cc arguments/parser.cc arguments/readers.cc
          arguments/subcommand.cc
  PUBLIC tessera_base tessera_process
  PRIVATE tessera_store_record CLI11::CLI11)

tessera_library(tessera_cli_commands
  SOURCES audit.cc character.cc commands.cc containers.cc control.cc diagnostics.cc folder_lock.cc
          plan.cc record.cc steering.cc store.cc world.cc
          crew.cc gateways.cc players.cc supervised.cc supervisor.cc up.cc
          ${CMAKE_CURRENT_BINARY_DIR}/default_world.cc
  PUBLIC tessera_cli_arguments tessera_cli_base
  PRIVATE tessera_config tessera_events tessera_geometry tessera_store
          tessera_store_record tessera_traces tessera_bots tessera_tickets
          tessera_diagnostics tessera_roleplay_proto)

add_executable(tessera main.cc)
target_link_libraries(tessera PRIVATE tessera_cli_commands)
target_compile_definitions(tessera PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")

# These spend their time waiting, while optimising them takes over a minute.
foreach(target tessera tessera_cli_arguments tessera_cli_commands)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
