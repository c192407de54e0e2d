tessera_benchmark(replication_bench
  SOURCES hash_set_views.cc replication_bench.cc
  LIBRARIES caravans replication_rig tessera_config)
target_compile_definitions(replication_bench PRIVATE TESSERA_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
