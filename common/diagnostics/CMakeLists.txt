tessera_library(tessera_diagnostics
  SOURCES event.cc recorder.cc snapshot.cc vocabulary.cc
  PUBLIC tessera_base tessera_proto)
target_compile_definitions(tessera_diagnostics PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")

# For the shells. The cores have no I/O.
tessera_library(tessera_diagnostics_closing
  SOURCES closing.cc
  PUBLIC tessera_diagnostics
  PRIVATE tessera_process)
target_compile_options(tessera_diagnostics_closing PRIVATE -O0)
