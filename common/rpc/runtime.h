// The process-wide settings that gRPC needs.
#pragma once

namespace tessera::rpc {

// Dial and Server::Start call this. It may be repeated, from any thread.
void PrepareRuntime();

}  // namespace tessera::rpc
