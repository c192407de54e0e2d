tessera_library(tessera_geometry
  SOURCES bounds_index.cc geometry.cc grid.cc oriented_box.cc spec.cc stayers.cc
  PUBLIC tessera_base tessera_proto
  PRIVATE Boost::headers)
