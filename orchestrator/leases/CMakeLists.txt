tessera_library(tessera_orchestrator_core
  SOURCES briefing.cc census.cc core.cc demand.cc diagnostic_actions.cc exits.cc fencing.cc guide.cc
          inquiries.cc liveness.cc mesh.cc
          moves.cc operator_actions.cc operator_checks.cc planner_actions.cc
          retiring.cc roster.cc scheduler.cc splitting.cc state.cc steering.cc store_link.cc
          decision_log.cc history.cc history_actions.cc sampling.cc shut_portals.cc tenancy.cc
  PUBLIC tessera_diagnostics
         tessera_geometry tessera_planner tessera_store tessera_telemetry tessera_traces)
