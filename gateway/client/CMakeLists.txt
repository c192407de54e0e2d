# The client's protocol core, which needs only the standard library.
tessera_library(tessera_client
  SOURCES chunk_reader.cc core.cc record.cc records.cc scene.cc view.cc)
target_include_directories(tessera_client PUBLIC include ${PROJECT_SOURCE_DIR}/common/include)
add_library(tessera::client ALIAS tessera_client)
