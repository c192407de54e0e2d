// Stores in PostgreSQL. Callers outside this folder use open.h.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "orchestrator/store/sql/database.h"
#include "orchestrator/store/sql/open.h"

namespace tessera::store {

absl::StatusOr<std::unique_ptr<Database>> OpenPostgresWriter(const std::string& url,
                                                             const WriterOptions& options);
absl::StatusOr<std::unique_ptr<Database>> OpenPostgresReader(const std::string& url);

}  // namespace tessera::store
