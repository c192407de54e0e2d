// The fixture for tests of real clients in the plaza.
#pragma once

#include <algorithm>
#include <list>
#include <string>
#include <vector>

#include "common/process/clock.h"
#include "tests/e2e/harness/http.h"
#include "tests/e2e/harness/mesh_test.h"
#include "tests/e2e/players/plaza_mesh.h"

namespace tessera::e2e {

using ClientState = client::Core::State;

class PlazaTest : public MeshTest {
 protected:
  Process& Open(int gateways) {
    Process& up = OpenPlaza(*this, gateways);
    urls_ = GatewayUrls(*this);
    return up;
  }

  // It tries gateway-1 first.
  client::Core& Dial(const std::string& ticket) {
    return connections_.emplace_back(transport_, client::ConnectionOptions{urls_, ticket}).core();
  }

  // Returns once it is playing, or has been refused.
  client::Core& Connect(const std::string& ticket) {
    client::Core& core = Dial(ticket);
    PlayUntil("a login", [&] {
      return core.possession().entity != EntityId{} || core.state() == ClientState::kEnded;
    });
    return core;
  }

  client::Core& LogIn(const std::string& character) {
    return Connect(Sign(*this, ClaimsOf(character)));
  }

  void PlayUntil(const std::string& what, absl::FunctionRef<bool()> condition) {
    const Instant deadline = Now() + kPatience;
    while (!condition()) {
      if (Now() > deadline) throw std::runtime_error("gave up waiting for " + what);
      for (client::Connection& connection : connections_) connection.Flush();
      transport_.Poll(std::chrono::milliseconds(10));
    }
  }

  // Sends the next number, unless that many are unsettled.
  static void Count(client::Core& core, std::int64_t& sent, std::size_t most_unsettled = 1) {
    if (core.unsettled() < most_unsettled && core.Send("count", {{"value", sent + 1}})) ++sent;
  }

  // The game has had each of them, once and in order.
  void ExpectCounted(const client::Core& core, std::int64_t sent) {
    PlayUntil("the numbers to settle", [&] { return core.unsettled() == 0; });
    EXPECT_EQ(core.owner_fields().Number("last_number"), sent);
    EXPECT_EQ(core.owner_fields().Number("slips"), 0);
  }

  // Zero for a series that has not appeared yet.
  static double MetricOf(const v1::GatewayState& gateway, const std::string& sample) {
    return Scrape(gateway.http_address())[sample];
  }

  void set_urls(std::vector<client::GatewayUrl> urls) { urls_ = std::move(urls); }

 private:
  std::vector<client::GatewayUrl> urls_;
  client::Transport transport_;
  std::list<client::Connection> connections_;
};

template <typename Wanted>
std::ptrdiff_t CountOf(const std::deque<client::Notice>& notices) {
  return std::ranges::count_if(
      notices, [](const client::Notice& notice) { return std::holds_alternative<Wanted>(notice); });
}

inline CloseReason EndOf(const client::Core& core) { return core.closed().value().reason; }

}  // namespace tessera::e2e
