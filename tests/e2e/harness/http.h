// A blocking HTTP client, and a reader for what /metrics returns.
#pragma once

#include <map>
#include <string>

namespace tessera::e2e {

struct HttpReply {
  long status = 0;
  std::string body;
  // Where it sends the client, if anywhere.
  std::string redirect;
};

// `address` is HOST:PORT. An empty token sends no Authorization header.
HttpReply Get(const std::string& address, const std::string& path, const std::string& token = "");
HttpReply Post(const std::string& address, const std::string& path, const std::string& body,
               const std::string& token = "");

// Each sample by its name and labels, such as `tessera_tick_duration_seconds_bucket{le="0.008"}`.
using Metrics = std::map<std::string, double>;
Metrics Scrape(const std::string& address);

}  // namespace tessera::e2e
