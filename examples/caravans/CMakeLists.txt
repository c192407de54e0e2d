# The map is compiled in, so that the game is one file to deploy.
file(READ towns.json towns_json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS towns.json)
configure_file(towns_json.cc.in towns_json.cc @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/towns_json.cc
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

tessera_library(caravans
  SOURCES atlas.cc caravans.cc cellar.cc chronicle.cc dealings.cc ferries.cc festival.cc parties.cc
          players.cc roads.cc trade.cc traveller.cc upgrade.cc
          ${CMAKE_CURRENT_BINARY_DIR}/towns_json.cc
  PUBLIC tessera::sdk
  PRIVATE tessera::roleplay)

add_executable(tessera-worker main.cc)
target_link_libraries(tessera-worker PRIVATE caravans tessera::worker)
