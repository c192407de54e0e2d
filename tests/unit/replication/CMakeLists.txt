tessera_library(replication_rig
  SOURCES rig.cc
  PUBLIC tessera::client tessera_interest tessera_replication)

tessera_test(replication_test
  SOURCES replication_test.cc
  LIBRARIES replication_rig view_fuzzer)

tessera_test(view_vectors_test
  SOURCES vectors_test.cc
  LIBRARIES tessera::client tessera_interest)
target_compile_definitions(view_vectors_test
  PRIVATE TESSERA_VIEW_VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/view_vectors.jsonl")
