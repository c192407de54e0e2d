// Checks and describes PostgreSQL URLs without ever repeating a password.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace tessera::store {

// The URL with only its host, port and database. INVALID_ARGUMENT if it is malformed, in which case
// it must not reach libpq, whose errors quote it.
absl::StatusOr<std::string> DescribePostgresUrl(const std::string& url);

}  // namespace tessera::store
