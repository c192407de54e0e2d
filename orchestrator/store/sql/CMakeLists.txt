tessera_library(tessera_sql
  SOURCES connection.cc copy.cc leader_watch.cc leadership.cc open.cc postgres.cc
          postgres_session.cc postgres_url.cc schema.cc sqlite.cc sqlite_connection.cc
  PUBLIC tessera_base absl::span
  PRIVATE SQLite::SQLite3 PostgreSQL::PostgreSQL)

tessera_library(tessera_store_record SOURCES store_record.cc PUBLIC tessera_sql PRIVATE tessera_process)
