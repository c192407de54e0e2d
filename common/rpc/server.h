// Runs a gRPC server.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/rpc/streams.h"

namespace grpc {
class ServerBuilder;
class ServerContextBase;
class Service;
}  // namespace grpc

namespace tessera::rpc {

struct ServerOptions {
  std::string address;  // HOST:PORT. Port 0 takes a free one.
  std::string token;    // Required of every stream in `streams`.

  // Synchronous services, which outlive the server. Each method begins with CheckToken.
  std::vector<grpc::Service*> services;

  // Bidirectional methods, from ServeStream. Their services are not listed above.
  std::vector<StreamRoute> streams;

  // Optional: further settings.
  std::function<void(grpc::ServerBuilder&)> configure;
};

class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(ServerOptions options);

  // Closes every stream as UNAVAILABLE, gives calls and queued messages a second to finish, cancels
  // the rest, and waits for every method and on_closed to return.
  virtual ~Server() = default;

  // HOST:PORT, with the port that was bound.
  virtual const std::string& address() const = 0;

  // What its health service answers, if it has one. At first it is not serving. Thread-safe.
  virtual void SetServing(bool serving) = 0;
};

// Empty if the call has none. `name` is in lower case.
std::string_view HeaderOf(const grpc::ServerContextBase& context, const char* name);

// UNAUTHENTICATED unless the call presents `token`.
absl::Status CheckToken(const grpc::ServerContextBase& context, std::string_view token);

}  // namespace tessera::rpc
