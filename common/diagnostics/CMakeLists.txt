tessera_library(tessera_diagnostics
  SOURCES event.cc recorder.cc snapshot.cc vocabulary.cc
  PUBLIC tessera_base tessera_proto)
target_compile_definitions(tessera_diagnostics PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")
