tessera_test(cli_test
  SOURCES commands_test.cc fake_orchestrator.cc parts_test.cc supervisor_test.cc
  LIBRARIES tessera_harness tessera_events tessera_rpc tessera_services tessera_store)
