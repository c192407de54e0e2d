// Parses the URL of a gateway.
#include <algorithm>
#include <charconv>

#include "tessera/client/connection.h"

namespace tessera::client {

std::optional<GatewayUrl> GatewayUrl::Parse(std::string_view url) {
  constexpr std::string_view kScheme = "ws://";
  const auto is_unfit = [](char letter) { return letter <= ' ' || letter > '~' || letter == '#'; };
  if (!url.starts_with(kScheme) || std::ranges::any_of(url, is_unfit)) return std::nullopt;
  url.remove_prefix(kScheme.size());

  std::string_view host = url.substr(0, url.find('/'));
  const std::string_view path = url.substr(host.size());
  GatewayUrl parsed{.port = 80, .path = std::string(path.empty() ? "/ws" : path)};
  if (const std::size_t colon = host.rfind(':'); colon != host.npos && !host.ends_with(']')) {
    const char* end = host.data() + host.size();
    const auto [stop, error] = std::from_chars(host.data() + colon + 1, end, parsed.port);
    if (error != std::errc() || stop != end || parsed.port == 0) return std::nullopt;
    host = host.substr(0, colon);
  }
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  if (has_brackets) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find_first_of(has_brackets ? "[]@?" : "[]@?:") != host.npos) {
    return std::nullopt;
  }
  parsed.host = host;
  return parsed;
}

}  // namespace tessera::client
