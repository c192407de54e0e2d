tessera_library(tessera_process
  SOURCES address.cc event_loop.cc files.cc mesh_file.cc signals.cc token.cc
  PUBLIC tessera_base
  PRIVATE Boost::headers OpenSSL::Crypto)
