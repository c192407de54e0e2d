tessera_library(tessera_telemetry
  SOURCES board.cc board_json.cc cohesion.cc cost.cc document.cc geometry_json.cc holds.cc
          json_text.cc schema.cc
  PUBLIC tessera_base tessera_geometry tessera_proto)

# The parser is quick only if it is inlined into itself, which GCC gives up on in a larger unit.
set_source_files_properties(document.cc PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O3)
