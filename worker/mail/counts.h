// What a worker counts of its mail.
#pragma once

#include <array>
#include <cstdint>

#include "tessera/message.h"

namespace tessera::worker {

struct MailCounts {
  std::uint64_t sent = 0;
  std::uint64_t refused = 0;
  std::uint64_t delivered = 0;
  // By MessageFailure.
  std::array<std::uint64_t, Raw(MessageFailure::kUnreachable) + 1> failed{};
  // In outboxes, as of the latest sweep of wants.
  std::uint64_t waiting = 0;
};

}  // namespace tessera::worker
