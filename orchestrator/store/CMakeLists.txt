add_subdirectory(sql)
add_subdirectory(events)

tessera_library(tessera_store
  SOURCES adoption.cc commands.cc export.cc ledger.cc records.cc recovery.cc save_commit.cc
          saved_entities.cc shelves.cc store.cc transaction.cc journals.cc
          character_report.cc characters.cc container_edits.cc cuts.cc inquests.cc rehoming.cc resting.cc
  PUBLIC tessera_entities tessera_geometry tessera_sql absl::inlined_vector absl::node_hash_map
  PRIVATE tessera_events OpenSSL::Crypto)
