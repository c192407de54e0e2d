# Sets `result` to a C++ literal of the file's text.
function(tessera_quote_file result file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(${result} "R\"embedded(${text})embedded\"" PARENT_SCOPE)
endfunction()

# Sets `result` to a list of EmbeddedFile, for the named files of the folder.
function(tessera_quote_files result folder)
  set(list "")
  foreach(name IN LISTS ARGN)
    tessera_quote_file(text ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/${name})
    string(APPEND list "{\"${name}\", ${text}},\n")
  endforeach()
  set(${result} "${list}" PARENT_SCOPE)
endfunction()

tessera_quote_file(default_world ${PROJECT_SOURCE_DIR}/examples/caravans/world.toml)
tessera_quote_files(completion_scripts shells tessera.bash tessera.fish tessera.zsh)
tessera_quote_files(starter_files starter
  world.toml game.h game.cc main.cc game_test.cc CMakeLists.txt README.md .gitignore)
configure_file(embedded.cc.in embedded.cc @ONLY)

# Never built, since tests/install builds the starter. It gives the linter its compile commands.
add_library(starter_sources OBJECT EXCLUDE_FROM_ALL
  starter/game.cc starter/game_test.cc starter/main.cc)
target_link_libraries(starter_sources PRIVATE tessera::testing)

# What the tests' harness shares with the command, and what handles large answers.
tessera_library(tessera_cli_base
  SOURCES audit_report.cc child.cc line_reader.cc render.cc scaler.cc state_json.cc state_text.cc
          table.cc terminal.cc
  PUBLIC tessera_base tessera_planning_json tessera_process tessera_proto
  PRIVATE absl::time ZLIB::ZLIB)

tessera_library(tessera_cli_client
  SOURCES leader_search.cc mesh_client.cc
  PUBLIC tessera_base tessera_process tessera_proto
  PRIVATE tessera_rpc tessera_services)
target_link_libraries(tessera_cli_base PUBLIC tessera_cli_client)

tessera_library(tessera_cli_arguments
  SOURCES arguments/completion.cc arguments/help.cc arguments/mistakes.cc arguments/parser.cc
          arguments/readers.cc arguments/shell_line.cc arguments/subcommand.cc
  PUBLIC tessera_cli_base
  PRIVATE tessera_store_record CLI11::CLI11)

tessera_library(tessera_cli_commands
  SOURCES about.cc audit.cc autoscale_note.cc character.cc commands.cc console.cc containers.cc
          dashboard.cc diagnostics.cc explain.cc failure.cc folder_lock.cc history.cc
          init.cc live_names.cc outcomes.cc placement.cc plan.cc progress.cc record.cc status.cc
          steering.cc stop.cc store.cc world.cc
          crew.cc gateways.cc players.cc supervised.cc supervisor.cc up.cc
          ${CMAKE_CURRENT_BINARY_DIR}/embedded.cc
  PUBLIC tessera_cli_arguments tessera_cli_base
  PRIVATE tessera_config tessera_events tessera_geometry tessera_store
          tessera_store_record tessera_traces tessera_bots tessera_tickets
          tessera_diagnostics tessera_roleplay_proto)

add_executable(tessera main.cc)
target_link_libraries(tessera PRIVATE tessera_cli_commands)

# These spend their time waiting, while optimising them takes over a minute.
foreach(target tessera tessera_cli_arguments tessera_cli_client tessera_cli_commands)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
