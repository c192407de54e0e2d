// The store's tables, its format version, and the migrations between versions.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "orchestrator/store/sql/database.h"

namespace tessera::store {

enum class Engine { kSqlite, kPostgres };

// Takes a store from one format version to the next. In a statement, {integer} and {bytes} stand
// for the engine's column types, and {strict} has a table enforce them.
struct Migration {
  std::vector<const char*> statements;
  std::vector<const char*> postgres_only;
  // Readers can do without it, and take its tables to be empty.
  bool only_adds_tables = false;
};

// The format version of a store is the number of these that it has been through.
std::span<const Migration> Migrations();

enum class ColumnType { kInteger, kText, kBytes };

// A table that is part of the world, and so of a backup.
struct Table {
  const char* name;
  std::vector<ColumnType> columns;
  std::int64_t since_format = 1;
};

std::span<const Table> WorldTables();

// The functions below run within the caller's Read or Write.

// 0 for a blank database. INVALID_ARGUMENT for one that is newer, or is not a Tessera store.
absl::StatusOr<std::int64_t> FormatVersion(Database& database, Engine engine,
                                           std::span<const Migration> migrations = Migrations());

// Brings a blank or older store up to date.
absl::Status Migrate(Database& database, Engine engine,
                     std::span<const Migration> migrations = Migrations());

// Succeeds if this build can read the store as it is. NOT_FOUND for a blank database.
absl::Status CheckReadable(Database& database, Engine engine,
                           std::span<const Migration> migrations = Migrations());

// For one of the WorldTables, in a store that is readable.
absl::StatusOr<bool> HasTable(Database& database, std::string_view name);

// Whether the store holds nothing of a world.
absl::StatusOr<bool> IsEmpty(Database& database);

}  // namespace tessera::store
