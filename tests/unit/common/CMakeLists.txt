tessera_test(base_test SOURCES base_test.cc LIBRARIES tessera_entities)
tessera_test(process_test SOURCES process_test.cc LIBRARIES tessera_process)
tessera_test(http_test SOURCES http_test.cc LIBRARIES tessera_http)
tessera_test(rpc_test SOURCES rpc_test.cc LIBRARIES tessera_rpc tessera_services)
