// The gateway process: the core on an event loop, and all that surrounds it.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "common/http/assets.h"
#include "common/process/mesh_access.h"

namespace tessera::gateway {

struct ProcessOptions {
  std::string name;
  MeshAccess mesh;
  // HOST:PORT for clients, and for operators.
  std::string listen;
  std::string http;
  // The URL that clients are given. Empty for that of `listen`.
  std::string advertise;
  std::string ticket_secret;
  bool allows_guests = false;
  std::size_t max_clients = 0;
  std::span<const http::Asset> pages;
};

// Returns once a signal has drained it, or the world has stopped. UNAUTHENTICATED if the
// orchestrator refuses the token, and ABORTED if it has to be started afresh.
absl::Status RunGateway(const ProcessOptions& options);

}  // namespace tessera::gateway
