tessera_library(tessera_bots
  SOURCES bot.cc bots.cc latencies.cc
  PUBLIC tessera_base tessera_client_websocket
  PRIVATE tessera_process)
