// Opens the database that a store URL names.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "orchestrator/store/sql/database.h"

namespace tessera::store {

// These matter only on PostgreSQL, where several orchestrators share a store and one leads.
struct WriterOptions {
  // Asked several times a second while standing by. True ends OpenWriter with CANCELLED.
  std::function<bool()> cancelled;
  // Called once another has taken the lead: at most once, from a thread of the database's own.
  // It must not destroy the database.
  std::function<void()> on_deposed;
};

// `url` is the path of a SQLite file, `:memory:`, or `postgresql://...`. The store is created or
// migrated as needed; one that is newer than this build, or is not Tessera's, is INVALID_ARGUMENT.
//
// A store has one writer. On SQLite a second is refused with ALREADY_EXISTS. On PostgreSQL it waits
// here as a standby until it leads, and its Writes fail with ABORTED once it has been deposed. A
// server that cannot be reached at the start is UNAVAILABLE; later outages are waited out.
absl::StatusOr<std::unique_ptr<Database>> OpenWriter(const std::string& url,
                                                     const WriterOptions& options = {});

// Works beside the writer, or without one, and changes nothing. NOT_FOUND if there is no store.
absl::StatusOr<std::unique_ptr<Database>> OpenReader(const std::string& url);

bool IsPostgresUrl(const std::string& url);

// The URL without its credentials, for logs and messages.
std::string DescribeUrl(const std::string& url);

}  // namespace tessera::store
