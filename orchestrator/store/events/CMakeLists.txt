tessera_library(tessera_events
  SOURCES event_log.cc world_saved.cc
  PUBLIC tessera_sql tessera_proto
  PRIVATE absl::random_random)

tessera_library(tessera_event_service
  SOURCES event_service.cc
  PUBLIC tessera_events tessera_services)
