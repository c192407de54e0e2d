tessera_library(tessera_telemetry
  SOURCES board.cc board_json.cc cohesion.cc cost.cc document.cc geometry_json.cc holds.cc
          json_text.cc schema.cc
  PUBLIC tessera_base tessera_geometry tessera_proto)
