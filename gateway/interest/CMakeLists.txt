tessera_library(tessera_interest
  SOURCES chunk_writer.cc coverage.cc feed_reader.cc interest.cc journal.cc mirror.cc region.cc
          stage.cc stays.cc viewer.cc
  PUBLIC tessera_base tessera_proto
  PRIVATE tessera::client absl::inlined_vector absl::node_hash_map)
