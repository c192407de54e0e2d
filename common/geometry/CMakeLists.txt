tessera_library(tessera_geometry
  SOURCES bounds_index.cc display_name.cc geometry.cc grid.cc home_search.cc layout.cc
          oriented_box.cc partition.cc partitions.cc runtime_boxes.cc scopes.cc space.cc spec.cc
          stayers.cc
  PUBLIC tessera_base tessera_proto
  PRIVATE Boost::headers)
