tessera_benchmark(sdk_bench
  SOURCES sdk_bench.cc
  LIBRARIES caravans tessera_config tessera_worker_core benchmark::benchmark_main)
target_compile_definitions(sdk_bench PRIVATE TESSERA_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

tessera_benchmark(messages_bench
  SOURCES messages_bench.cc
  LIBRARIES tessera::testing benchmark::benchmark_main)

tessera_benchmark(characters_bench
  SOURCES characters_bench.cc
  LIBRARIES tessera::testing tessera_cluster benchmark::benchmark_main)
