// Parses HOST:PORT, and asks whether anything listens there.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/time.h"

namespace tessera {

struct Address {
  std::string host;  // A name or an IP address, without brackets.
  std::uint16_t port = 0;

  // To listen on it is to listen on every interface, and nobody can dial it.
  bool is_wildcard() const { return host == "0.0.0.0" || host == "::"; }
  std::string ToString() const;
  bool operator==(const Address&) const = default;
};

// Takes `localhost:7080`, `10.0.0.1:0` or `[::1]:7080`.
absl::StatusOr<Address> ParseAddress(std::string_view text);

enum class ProbeResult : std::uint8_t {
  kOpen,
  kRefused,  // The machine answered that nothing listens, at each of the host's addresses.
  kUnknown,  // No answer in time, no route, or no such host.
};

// Tries a TCP connection. It blocks for at most `timeout`, plus the time to look up a name.
ProbeResult Probe(std::string_view address, Duration timeout);

}  // namespace tessera
