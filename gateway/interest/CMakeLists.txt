tessera_library(tessera_interest
  SOURCES chunk_writer.cc interest.cc mirror.cc region.cc stage.cc viewer.cc
  PUBLIC tessera_base tessera_proto
  PRIVATE tessera::client absl::inlined_vector absl::node_hash_map)
