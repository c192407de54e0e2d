# All that needs Beast, which is compiled once.
tessera_library(tessera_gateway_listener
  SOURCES connection.cc listener.cc lobby.cc visit.cc
  PUBLIC tessera_gateway_core
  PRIVATE tessera_gateway_admission tessera_process Boost::headers)

tessera_library(tessera_gateway_admission
  SOURCES admission.cc
  PUBLIC tessera_gateway_core
  PRIVATE tessera_process tessera_tickets)

tessera_library(tessera_gateway_shell
  SOURCES guide_stream.cc metrics.cc process.cc worker_streams.cc
  PUBLIC tessera_gateway_admission tessera_process
  PRIVATE tessera_gateway_listener tessera_http tessera_rpc absl::random_random Boost::headers
          tessera_diagnostics_closing)
