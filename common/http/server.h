// A small HTTP/1.1 server for the JSON API, metrics and health checks.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/body_limit.h"
#include "common/time.h"

namespace tessera::http {

enum class Method : std::uint8_t { kGet, kPost };
enum class Access : std::uint8_t { kToken, kOpen };

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  // Empty if there is none. `name` is in lower case.
  std::string_view Header(std::string_view name) const;

  std::string body;  // Empty for GET.
  Headers headers;   // Their names are in lower case.
  std::string peer;  // HOST:PORT.
};

struct Response {
  int status = 200;
  std::string content_type = "application/json";
  std::string body;
  Headers headers;  // They replace the server's own of the same name.
};

// 200, with text that is JSON already.
Response Json(std::string json);

// {"ok":false,"error":message}
Response Error(int status, std::string_view message);

// The same, with the name of the status's code as "code", and the HTTP status that stands for it.
Response Error(const absl::Status& status);

// Each route has a thread of its own: a handler may block, delays only its own route, and never
// overlaps itself. A GET route answers HEAD too.
struct Route {
  Method method = Method::kGet;
  std::string path;  // A request's query and trailing slash are ignored.
  std::function<Response(Request)> handler;
  Access access = Access::kToken;
  std::size_t max_body_bytes = kMaxBodyBytes;
};

struct ServerOptions {
  std::string address;  // HOST:PORT. Port 0 takes a free one.
  std::string token;
  std::vector<Route> routes;

  // At the limit, a new connection displaces the one that has waited longest for a request.
  std::size_t max_connections = 256;

  // For a request's header to arrive, then for its body, then for the response to leave.
  Duration timeout = std::chrono::seconds(30);
};

class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(ServerOptions options);

  // Gives the requests in hand a second to be answered, waits for the handlers that are still
  // running, and closes every connection.
  virtual ~Server() = default;

  // HOST:PORT, with the port that was bound.
  virtual const std::string& address() const = 0;

  // From now on, routes that need the token answer 503. Open routes carry on. Thread-safe.
  virtual void BeginShutdown() = 0;
};

}  // namespace tessera::http
