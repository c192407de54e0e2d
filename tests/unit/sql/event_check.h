// Validates a `games.world.saved` event against its contract, independently of what emits it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tessera::store {

struct WorldSavedEvent {
  std::string event_id;
  std::string timestamp;
  std::string world;
  std::string reason;
  std::uint64_t entities_written = 0;
  std::uint64_t players_written = 0;
  std::string since;
};

// Checks the envelope and the payload. INVALID_ARGUMENT names the first key that is wrong.
absl::StatusOr<WorldSavedEvent> CheckWorldSaved(std::string_view json);

}  // namespace tessera::store
