tessera_library(tessera_tickets SOURCES tickets.cc PUBLIC tessera_base PRIVATE PkgConfig::libjwt)
