tessera_library(tessera_http
  SOURCES metrics.cc operations.cc server.cc
  PUBLIC tessera_base tessera_process
  PRIVATE absl::synchronization Boost::headers prometheus-cpp::core)
