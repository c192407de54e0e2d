tessera_test(sdk_test
  SOURCES game_test.cc mail_test.cc saves_test.cc test_world.cc tick_test.cc
  LIBRARIES tessera_config tessera_simulation)

tessera_test(caravans_test
  SOURCES adventurers_test.cc caravans_test.cc roleplay_test.cc
  LIBRARIES caravans tessera::roleplay tessera::testing)
target_compile_definitions(caravans_test PRIVATE TESSERA_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
