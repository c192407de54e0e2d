// Runs the plaza, and finds the ways into it.
#pragma once

#include <string>
#include <vector>

#include "gateway/tickets/tickets.h"
#include "tessera/client/connection.h"
#include "tests/e2e/harness/mesh.h"

namespace tessera::e2e {

void UsePlaza(Mesh& mesh);

// `tessera up`, with west on the worker w1 and east on w2. It returns once the gateways are ready.
Process& OpenPlaza(Mesh& mesh, int gateways);

// Waits for it to be listed and ready. One with the process id `not_pid` does not count.
v1::GatewayState AwaitGateway(Mesh& mesh, const std::string& name, pid_t not_pid = 0);

client::GatewayUrl UrlOf(const v1::GatewayState& gateway);
// In order of name.
std::vector<client::GatewayUrl> GatewayUrls(Mesh& mesh);

// For the plaza, and good for an hour.
gateway::Claims ClaimsOf(const std::string& character);
std::string Sign(const Mesh& mesh, const gateway::Claims& claims);

}  // namespace tessera::e2e
