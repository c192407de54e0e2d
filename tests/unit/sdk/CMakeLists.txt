tessera_test(sdk_test
  SOURCES caravans_test.cc game_test.cc saves_test.cc test_world.cc tick_test.cc
  LIBRARIES caravans tessera_config tessera_simulation)
target_compile_definitions(sdk_test PRIVATE TESSERA_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
