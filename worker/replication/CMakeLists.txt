tessera_library(tessera_replication
  SOURCES publisher.cc reckoner.cc schema.cc survey.cc tracks.cc watched_regions.cc
  PUBLIC tessera_simulation)
