// Stores in SQLite. Callers outside this folder use open.h.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "orchestrator/store/sql/database.h"

namespace tessera::store {

absl::StatusOr<std::unique_ptr<Database>> OpenSqliteWriter(const std::string& path);
absl::StatusOr<std::unique_ptr<Database>> OpenSqliteReader(const std::string& path);
absl::StatusOr<std::unique_ptr<Database>> OpenSqliteInMemory();

// Makes a store in an empty file that nobody else knows of. It has no lock and no write-ahead log,
// so it is written once and is whole in that one file.
absl::StatusOr<std::unique_ptr<Database>> OpenSqliteUnshared(const std::string& path);

// "what: the system's reason".
absl::Status FileError(const std::string& what, int error_number);

}  // namespace tessera::store
