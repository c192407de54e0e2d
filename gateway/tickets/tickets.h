// Signs and verifies players' tickets, which are JSON Web Tokens: docs/gateway.md.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/time.h"

namespace tessera::gateway {

inline constexpr const char* kDefaultRole = "player";

struct Claims {
  std::string character;
  std::string role = kDefaultRole;
  std::string world;
  WallTime expires;
  // It was given out for anonymous play, and is good only where that is allowed.
  bool guest = false;
};

// INVALID_ARGUMENT if a gateway would refuse the names.
absl::StatusOr<std::string> MintTicket(const Claims& claims, std::string_view secret);

// Takes untrusted text. DEADLINE_EXCEEDED if all that is wrong is that it has expired. No error
// quotes the ticket.
absl::StatusOr<Claims> VerifyTicket(std::string_view ticket, std::string_view secret,
                                    const std::string& world, WallTime now);

}  // namespace tessera::gateway
