tessera_library(tessera_sql
  SOURCES connection.cc open.cc schema.cc sqlite.cc sqlite_connection.cc
  PUBLIC tessera_base absl::span
  PRIVATE SQLite::SQLite3)
