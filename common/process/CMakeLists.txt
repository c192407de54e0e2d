tessera_library(tessera_process
  SOURCES acceptor.cc address.cc event_loop.cc files.cc mesh_access.cc mesh_file.cc open_files.cc
          signals.cc token.cc
  PUBLIC tessera_base
  PRIVATE Boost::headers OpenSSL::Crypto)
