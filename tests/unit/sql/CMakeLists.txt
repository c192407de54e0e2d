tessera_library(tessera_test_stores SOURCES test_stores.cc PUBLIC tessera_sql)
tessera_library(tessera_event_check SOURCES event_check.cc PUBLIC tessera_base)

# These fork, so they stay apart from gRPC and its threads.
tessera_test(sql_test
  SOURCES database_test.cc faults.cc postgres_test.cc sqlite_test.cc
  LIBRARIES tessera_test_stores)

tessera_test(events_test
  SOURCES event_service_test.cc events_test.cc
  LIBRARIES tessera_event_check tessera_event_service tessera_test_stores)
