tessera_test(gateway_core_test
  SOURCES crowding_test.cc
  LIBRARIES tessera_gateway_core)
