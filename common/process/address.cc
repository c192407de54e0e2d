#include "common/process/address.h"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <charconv>
#include <list>

#include "absl/strings/ascii.h"

namespace tessera {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

bool IsNameOrIpv4(std::string_view host) {
  return !host.empty() && std::ranges::all_of(host, [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '.' || letter == '-' || letter == '_';
  });
}

bool IsIpv6(const std::string& host) {
  ErrorCode error;
  asio::ip::make_address_v6(host, error);
  return !error;
}

}  // namespace

std::string Address::ToString() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return (ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

absl::StatusOr<Address> ParseAddress(std::string_view text) {
  const auto refuse = [text](const std::string& reason) {
    return absl::InvalidArgumentError("\"" + std::string(text) + "\" is not HOST:PORT: " + reason);
  };
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.ends_with(']')) return refuse("it has no port");

  Address address;
  const std::string_view port = text.substr(colon + 1);
  const auto [end, error] = std::from_chars(port.begin(), port.end(), address.port);
  if (error != std::errc() || end != port.end()) return refuse("a port is from 0 to 65535");

  const std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  address.host = bracketed ? host.substr(1, host.size() - 2) : host;
  if (bracketed ? IsIpv6(address.host) : IsNameOrIpv4(address.host)) return address;
  return refuse("a host is a name, an IPv4 address, or an IPv6 address in brackets");
}

ProbeResult Probe(std::string_view address, Duration timeout) {
  const absl::StatusOr<Address> target = ParseAddress(address);
  if (!target.ok()) return ProbeResult::kUnknown;
  asio::io_context io;
  ErrorCode error;
  const auto endpoints = tcp::resolver(io).resolve(target->host, std::to_string(target->port),
                                                   tcp::resolver::numeric_service, error);
  if (error) return ProbeResult::kUnknown;

  bool open = false;
  std::size_t refusals = 0;
  std::list<tcp::socket> sockets;
  for (const auto& entry : endpoints) {
    sockets.emplace_back(io).async_connect(entry.endpoint(), [&](const ErrorCode& outcome) {
      if (outcome == asio::error::connection_refused) ++refusals;
      if (outcome) return;
      open = true;
      io.stop();
    });
  }
  io.run_for(timeout);
  if (open) return ProbeResult::kOpen;
  return refusals == endpoints.size() ? ProbeResult::kRefused : ProbeResult::kUnknown;
}

}  // namespace tessera
