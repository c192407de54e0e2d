// Lets standard tools, such as grpcurl and Kubernetes' probes, find their way about a server.
#pragma once

#include "common/rpc/server.h"

namespace tessera::rpc {

// Adds server reflection, which takes the options' token, and grpc.health.v1.Health, which is open.
// gRPC switches both on for the whole process, so call it for each server that the process starts.
void AddDiscovery(ServerOptions& options);

}  // namespace tessera::rpc
