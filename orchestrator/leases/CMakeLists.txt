tessera_library(tessera_orchestrator_core
  SOURCES briefing.cc census.cc core.cc demand.cc exits.cc fencing.cc guide.cc liveness.cc mesh.cc
          moves.cc operator_actions.cc operator_checks.cc planner_actions.cc
          retiring.cc roster.cc scheduler.cc splitting.cc state.cc steering.cc store_link.cc
          decision_log.cc history.cc history_actions.cc sampling.cc shut_portals.cc tenancy.cc
  PUBLIC tessera_geometry tessera_planner tessera_store tessera_telemetry tessera_traces)
