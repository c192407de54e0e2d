tessera_test(worker_test
  SOURCES ghosts_test.cc handover_test.cc routes_test.cc telemetry_document_test.cc
  LIBRARIES tessera_config tessera_telemetry tessera_worker_core)
