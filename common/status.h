// Early returns for absl::Status and absl::StatusOr.
#pragma once

#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define TESSERA_RETURN_IF_ERROR(expression)                                    \
  do {                                                                         \
    if (absl::Status failure_ = (expression); !failure_.ok()) return failure_; \
  } while (false)

#define TESSERA_ASSIGN_OR_RETURN(target, expression) \
  TESSERA_ASSIGN_OR_RETURN_AS(TESSERA_JOIN(result_, __LINE__), target, expression)

#define TESSERA_ASSIGN_OR_RETURN_AS(result, target, expression) \
  auto result = (expression);                                   \
  if (!result.ok()) return std::move(result).status();          \
  target = *std::move(result)

#define TESSERA_JOIN(a, b) TESSERA_JOIN_EXPANDED(a, b)
#define TESSERA_JOIN_EXPANDED(a, b) a##b

namespace tessera {

// The message alone, for people. Abseil's string_view is not the standard one here.
inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

}  // namespace tessera
