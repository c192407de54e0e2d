tessera_library(tessera_gateway_core
  SOURCES command_queue.cc core.cc link.cc messages.cc screen.cc search.cc trail.cc workers.cc
  PUBLIC tessera_client tessera_diagnostics tessera_interest)
