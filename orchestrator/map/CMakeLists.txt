tessera_library(tessera_map
  SOURCES frame.cc numbering.cc reports.cc snapshot.cc
  PUBLIC tessera_orchestrator_core)
