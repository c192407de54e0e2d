tessera_library(replication_rig
  SOURCES rig.cc
  PUBLIC tessera::client tessera_interest tessera_replication)

tessera_test(replication_test
  SOURCES interest_test.cc mirror_test.cc properties_test.cc publisher_test.cc vectors_test.cc
  LIBRARIES replication_rig view_fuzzer)
target_compile_definitions(replication_test
  PRIVATE TESSERA_VIEW_VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/view_vectors.jsonl")
