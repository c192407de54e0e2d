# The client's WebSocket transport, which needs Boost's headers to be built and nothing to be used.
tessera_library(tessera_client_websocket
  SOURCES connection.cc gateway_url.cc web_socket.cc
  PUBLIC tessera_client
  PRIVATE Boost::headers Threads::Threads)
add_library(tessera::client_websocket ALIAS tessera_client_websocket)
