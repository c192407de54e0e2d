tessera_test(worker_test
  SOURCES handover_test.cc telemetry_document_test.cc
  LIBRARIES tessera_config tessera_telemetry tessera_worker_core)
