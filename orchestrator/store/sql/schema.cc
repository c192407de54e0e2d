#include "orchestrator/store/sql/schema.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/status.h"

namespace tessera::store {
namespace {

Migration FirstFormat() {
  return {
      .statements =
          {
              "CREATE TABLE tessera_format (version {integer} NOT NULL) {strict}",
              "INSERT INTO tessera_format VALUES (0)",

              // Only PostgreSQL has an election; see leadership.h.
              "CREATE TABLE leader (term {integer} NOT NULL, renewals {integer} NOT NULL,"
              " vacant {integer} NOT NULL) {strict}",
              "INSERT INTO leader VALUES (0, 0, 1)",

              "CREATE TABLE world (id {integer} PRIMARY KEY, record {bytes} NOT NULL) {strict}",
              "CREATE TABLE world_spec (id {integer} PRIMARY KEY, spec {bytes} NOT NULL) {strict}",
              "CREATE TABLE workers (id {integer} PRIMARY KEY, record {bytes} NOT NULL) {strict}",
              "CREATE TABLE leases (epoch {integer} PRIMARY KEY, record {bytes} NOT NULL) {strict}",
              "CREATE TABLE blobs (id {integer} PRIMARY KEY, data {bytes} NOT NULL) {strict}",
              "CREATE TABLE batches (blob {integer} PRIMARY KEY, shelf {integer} NOT NULL,"
              " owner {integer} NOT NULL) {strict}",
              "CREATE INDEX batches_by_owner ON batches (shelf, owner)",

              // An event's id is its cursor. The counter outlives the events that it numbered.
              "CREATE TABLE events (id {integer} PRIMARY KEY, created_unix_ms {integer} NOT NULL,"
              " envelope TEXT NOT NULL) {strict}",
              "CREATE TABLE event_counter (id {integer} PRIMARY KEY, issued {integer} NOT NULL)"
              " {strict}",
          },
      .postgres_only =
          {
              // The sessions that hold a term's lock; see leadership.h.
              "CREATE VIEW leader_sessions AS SELECT pid, objid::bigint AS term FROM pg_locks"
              " WHERE locktype = 'advisory' AND objsubid = 2 AND classid = 'leader'::regclass"
              " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",

              // Blobs live for seconds: compressing them is waste, and vacuum has to keep up.
              "ALTER TABLE blobs ALTER data SET STORAGE EXTERNAL",
              "ALTER TABLE blobs SET (autovacuum_vacuum_cost_delay = 0,"
              " toast.autovacuum_vacuum_cost_delay = 0)",
          },
  };
}

Migration SecondFormat() {
  return {
      .statements =
          {
              "CREATE TABLE runtime_containers (id {integer} PRIMARY KEY, box {bytes} NOT NULL)"
              " {strict}",
              "CREATE TABLE cuts (whole {integer} PRIMARY KEY, record {bytes} NOT NULL) {strict}",
              "CREATE TABLE resting_entities (id {integer} PRIMARY KEY,"
              " container {integer} NOT NULL) {strict}",
              "CREATE INDEX resting_entities_by_container ON resting_entities (container)",
          },
      .only_adds_tables = true,
  };
}

Migration ThirdFormat() {
  return {
      .statements =
          {
              "CREATE TABLE characters (id {integer} PRIMARY KEY, hops {integer} NOT NULL,"
              " shelf {integer} NOT NULL, owner {integer} NOT NULL) {strict}",
              "CREATE INDEX characters_by_owner ON characters (shelf, owner)",
          },
      .only_adds_tables = true,
  };
}

std::string InDialect(const char* statement, Engine engine) {
  if (engine == Engine::kPostgres) {
    return absl::StrReplaceAll(statement,
                               {{"{integer}", "BIGINT"}, {"{bytes}", "BYTEA"}, {"{strict}", ""}});
  }
  return absl::StrReplaceAll(
      statement, {{"{integer}", "INTEGER"}, {"{bytes}", "BLOB"}, {"{strict}", "STRICT"}});
}

const char* ListTables(Engine engine) {
  return engine == Engine::kPostgres
             ? "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()"
             : "SELECT name FROM sqlite_schema";
}

absl::Status Apply(Database& database, Engine engine, const Migration& migration) {
  for (const char* statement : migration.statements) {
    TESSERA_RETURN_IF_ERROR(database.Execute(InDialect(statement, engine).c_str()));
  }
  if (engine == Engine::kPostgres) {
    for (const char* statement : migration.postgres_only) {
      TESSERA_RETURN_IF_ERROR(database.Execute(statement));
    }
  }
  return database.Execute("UPDATE tessera_format SET version = version + 1");
}

}  // namespace

std::span<const Migration> Migrations() {
  // Append only: a migration that has been released never changes.
  static const std::array migrations = {FirstFormat(), SecondFormat(), ThirdFormat()};
  return migrations;
}

std::span<const Table> WorldTables() {
  using enum ColumnType;
  static const std::array tables = {
      Table{"world", {kInteger, kBytes}},
      Table{"world_spec", {kInteger, kBytes}},
      Table{"workers", {kInteger, kBytes}},
      Table{"leases", {kInteger, kBytes}},
      Table{"blobs", {kInteger, kBytes}},
      Table{"batches", {kInteger, kInteger, kInteger}},
      Table{"events", {kInteger, kInteger, kText}},
      Table{"event_counter", {kInteger, kInteger}},
      Table{"runtime_containers", {kInteger, kBytes}, 2},
      Table{"cuts", {kInteger, kBytes}, 2},
      Table{"resting_entities", {kInteger, kInteger}, 2},
      Table{"characters", {kInteger, kInteger, kInteger, kInteger}, 3},
  };
  return tables;
}

absl::StatusOr<std::int64_t> FormatVersion(Database& database, Engine engine,
                                           std::span<const Migration> migrations) {
  bool blank = true;
  bool marked = false;
  TESSERA_RETURN_IF_ERROR(database.Query(ListTables(engine), {}, [&](const Row& row) {
    blank = false;
    if (row.Data(0) == "tessera_format") marked = true;
    return absl::OkStatus();
  }));
  if (blank) return 0;
  if (!marked) {
    return absl::InvalidArgumentError("this is not a Tessera store: it holds other tables");
  }
  TESSERA_ASSIGN_OR_RETURN(const std::int64_t version,
                           database.QueryInteger("SELECT version FROM tessera_format"));
  if (version < 1) return absl::DataLossError("the store has lost its format version");
  if (version > std::ssize(migrations)) {
    return absl::InvalidArgumentError(absl::StrCat("the store has format ", version,
                                                   " and this build knows formats up to ",
                                                   migrations.size(), ": use a newer Tessera"));
  }
  return version;
}

absl::Status Migrate(Database& database, Engine engine, std::span<const Migration> migrations) {
  TESSERA_ASSIGN_OR_RETURN(const std::int64_t version, FormatVersion(database, engine, migrations));
  for (const Migration& migration : migrations.subspan(version)) {
    TESSERA_RETURN_IF_ERROR(Apply(database, engine, migration));
  }
  return absl::OkStatus();
}

absl::Status CheckReadable(Database& database, Engine engine,
                           std::span<const Migration> migrations) {
  TESSERA_ASSIGN_OR_RETURN(const std::int64_t version, FormatVersion(database, engine, migrations));
  if (version == 0) return absl::NotFoundError("there is no store here: the database is blank");
  if (!std::ranges::all_of(migrations.subspan(version), &Migration::only_adds_tables)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the store has format ", version, " and this build reads format ",
                     migrations.size(), ": start the orchestrator on it once to migrate it"));
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> HasTable(Database& database, std::string_view name) {
  TESSERA_ASSIGN_OR_RETURN(const std::int64_t version,
                           database.QueryInteger("SELECT version FROM tessera_format"));
  return std::ranges::any_of(WorldTables(), [&](const Table& table) {
    return table.name == name && table.since_format <= version;
  });
}

absl::StatusOr<bool> IsEmpty(Database& database) {
  for (const Table& table : WorldTables()) {
    const std::string any_row = absl::StrCat("SELECT 1 FROM ", table.name, " LIMIT 1");
    TESSERA_ASSIGN_OR_RETURN(const std::int64_t found, database.QueryInteger(any_row.c_str()));
    if (found != 0) return false;
  }
  return true;
}

}  // namespace tessera::store
