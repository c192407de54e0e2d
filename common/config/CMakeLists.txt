tessera_library(tessera_config
  SOURCES placements.cc settings.cc toml_hazards.cc world_file.cc
  PUBLIC tessera_base tessera_proto
  PRIVATE tessera_geometry tomlplusplus::tomlplusplus)
