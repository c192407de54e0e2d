tessera_library(tessera_roleplay
  SOURCES calendar.cc party.cc places.cc progress.cc storage.cc
  PUBLIC tessera_sdk tessera_roleplay_proto
  PRIVATE Boost::headers)
add_library(tessera::roleplay ALIAS tessera_roleplay)
