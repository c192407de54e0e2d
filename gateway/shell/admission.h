// Decides who may play: those with a ticket, and in a local mesh also guests.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/time.h"
#include "gateway/sessions/port.h"

namespace tessera::gateway {

// `localhost`, or a loopback address without brackets.
bool IsLoopback(std::string_view host);

// Whether a request with these headers is from a program on this machine, or from the gateway's own
// page. Any web site can have a browser connect to loopback, but the browser then names that site:
// in Origin, or in Host if the site's own name was made to resolve to loopback.
bool IsLocalRequest(std::string_view host, std::string_view origin);

struct Admission {
  std::string secret;
  std::string world;
  bool allows_guests = false;

  // As Port::CheckTicket. Only a local request can be a guest's.
  absl::StatusOr<Ticket> Check(std::string_view ticket, bool is_local, WallTime now,
                               std::string& replacement) const;
};

}  // namespace tessera::gateway
