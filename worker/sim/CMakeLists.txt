# The public headers, which need only the standard library.
add_library(tessera_sdk INTERFACE)
add_library(tessera::sdk ALIAS tessera_sdk)
target_include_directories(tessera_sdk INTERFACE
  ${PROJECT_SOURCE_DIR}/worker/include ${PROJECT_SOURCE_DIR}/common/include)

tessera_library(tessera_simulation
  SOURCES batch_writer.cc container_ticker.cc contents.cc declarations.cc layouts.cc
          neighbour_index.cc save_history.cc simulation.cc spawning.cc table.cc
  PUBLIC tessera_sdk tessera_entities tessera_geometry)
