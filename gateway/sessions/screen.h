// What a gateway checks of each command: its type, the client's role, its rate, and what it names.
#pragma once

#include <string>

#include "gateway/sessions/messages.h"
#include "gateway/sessions/workers.h"

namespace tessera::gateway {

struct Sender {
  EntityId character{};
  const std::string& role;
  ViewerId viewer{};
};

// For any command but a logout.
Rejection Screen(Build& build, const Sender& sender, const SentCommand& command, Instant now);

}  // namespace tessera::gateway
