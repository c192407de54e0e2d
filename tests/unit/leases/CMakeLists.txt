tessera_test(leases_test
  SOURCES containers_test.cc
  LIBRARIES tessera_config tessera_orchestrator_core)
