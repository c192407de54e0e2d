tessera_test(store_test
  SOURCES store_test.cc
  LIBRARIES tessera_config tessera_events tessera_store tessera_test_stores)
