// Backs a store up to a SQLite file, and restores one from it.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "orchestrator/store/sql/database.h"

namespace tessera::store {

// Copies one snapshot of a store of either engine, a row at a time, while it is being written.
// The file appears whole and durable or not at all; ALREADY_EXISTS if `path` is taken.
absl::Status Backup(Database& reader, const std::string& path);

// Fills a store of either engine in one Write. ALREADY_EXISTS unless the store is empty.
absl::Status Restore(const std::string& path, Database& writer);

}  // namespace tessera::store
