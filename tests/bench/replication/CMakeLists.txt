add_library(replication_crowd STATIC EXCLUDE_FROM_ALL crowd.cc)
target_link_libraries(replication_crowd PUBLIC replication_rig tessera_config)
target_compile_definitions(replication_crowd
  PRIVATE TESSERA_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

tessera_benchmark(replication_bench
  SOURCES hash_set_views.cc replication_bench.cc
  LIBRARIES replication_crowd)

tessera_benchmark(replication_traffic_bench
  SOURCES traffic_bench.cc
  LIBRARIES caravans replication_crowd)
