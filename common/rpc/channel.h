// Connects to a Tessera gRPC server.
#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <memory>
#include <string>
#include <string_view>

namespace tessera::rpc {

// A channel to HOST:PORT with a TCP connection of its own, so that its calls never wait behind
// another channel's. It connects on first use, and retries at least every 250 ms. To
// await a server that is not up yet, give the call a deadline and set_wait_for_ready.
std::shared_ptr<grpc::Channel> Dial(const std::string& address);

// Makes the call present the operator token.
void Authorize(grpc::ClientContext& context, std::string_view token);

}  // namespace tessera::rpc
