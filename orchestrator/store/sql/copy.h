// Backs a store up to a SQLite file, and restores one from it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "orchestrator/store/sql/database.h"

namespace tessera::store {

// Is told before each row how many have been copied, and of how many. An error ends the copy, which
// then leaves nothing.
using CopyObserver = std::function<absl::Status(std::uint64_t copied, std::uint64_t total)>;

// Copies one snapshot of a store of either engine, a row at a time, while it is being written.
// The file appears whole and durable or not at all; ALREADY_EXISTS if `path` is taken.
absl::Status Backup(Database& reader, const std::string& path, const CopyObserver& observer = {});

// Fills a store of either engine in one Write. ALREADY_EXISTS unless the store is empty.
absl::Status Restore(const std::string& path, Database& writer, const CopyObserver& observer = {});

}  // namespace tessera::store
