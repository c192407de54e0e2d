tessera_test(store_test
  SOURCES formats_test.cc store_test.cc
  LIBRARIES tessera_config tessera_events tessera_store tessera_test_stores)
target_compile_definitions(store_test PRIVATE TESSERA_FORMATS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
