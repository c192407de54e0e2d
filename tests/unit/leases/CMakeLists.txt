tessera_test(leases_test
  SOURCES containers_test.cc guide_test.cc map_test.cc overview_test.cc
  LIBRARIES tessera_admin tessera_config tessera_map tessera_orchestrator_core)
