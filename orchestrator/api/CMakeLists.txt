tessera_library(tessera_state_json
  SOURCES state_json.cc
  PUBLIC tessera_orchestrator_core
  PRIVATE tessera_planning_json)

tessera_library(tessera_admin
  SOURCES action_log.cc admin.cc admin_http.cc container_names.cc credentials.cc
  PUBLIC tessera_geometry tessera_http absl::synchronization
  PRIVATE OpenSSL::Crypto)

tessera_library(tessera_orchestrator_shell
  SOURCES admin_grpc.cc admin_methods.cc admin_streams.cc http_routes.cc leader.cc map_source.cc
          metrics.cc page_routes.cc process.cc store_lane.cc
  PUBLIC tessera_orchestrator_core
  PRIVATE tessera_admin tessera_dashboard tessera_event_service tessera_http tessera_map
          tessera_process tessera_rpc_discovery tessera_services tessera_state_json
          tessera_store_record tessera_diagnostics_closing)
