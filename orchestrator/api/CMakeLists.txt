tessera_library(tessera_state_json
  SOURCES state_json.cc
  PUBLIC tessera_orchestrator_core
  PRIVATE tessera_planning_json)

tessera_library(tessera_orchestrator_shell
  SOURCES admin_service.cc http_routes.cc leader.cc metrics.cc process.cc
          store_lane.cc
  PUBLIC tessera_orchestrator_core
  PRIVATE tessera_event_service tessera_http tessera_process tessera_rpc tessera_services
          tessera_state_json tessera_store_record)
