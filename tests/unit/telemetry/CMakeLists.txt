tessera_test(telemetry_test SOURCES board_test.cc document_test.cc LIBRARIES tessera_telemetry)
