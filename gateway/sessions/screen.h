// What a gateway checks of each command: its type, the client's role, what it names, and its rate.
#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "gateway/sessions/messages.h"
#include "gateway/sessions/workers.h"

namespace tessera::gateway {

struct Sender {
  EntityId character{};
  const std::string& role;
  ViewerId viewer{};
};

// For one burst of commands, which reach the worker in one tick. None of them is a logout.
class Screen {
 public:
  Screen(Build& build, const Sender& sender, Instant now)
      : build_(build), sender_(sender), now_(now) {}

  // All but the rate. It changes nothing.
  Rejection Check(const SentCommand& command) const;
  // For one that has passed Check. Those of a type that coalesces are charged as one, since the
  // game sees only the newest.
  Rejection Charge(const SentCommand& command);

 private:
  Build& build_;
  const Sender sender_;
  const Instant now_;
  // By type.
  absl::flat_hash_map<std::uint64_t, Rejection> coalescing_;
};

}  // namespace tessera::gateway
