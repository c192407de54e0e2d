tessera_library(replication_rig
  SOURCES rig.cc
  PUBLIC tessera::client tessera_interest tessera_replication)

tessera_test(replication_test
  SOURCES replication_test.cc
  LIBRARIES replication_rig view_fuzzer)
