tessera_library(tessera_replication
  SOURCES entity_reader.cc publisher.cc reckoner.cc schema.cc survey.cc tracks.cc
          watched_columns.cc
  PUBLIC tessera_simulation)
