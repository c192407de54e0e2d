// Whom a gateway that is full turns away.
#include <gtest/gtest.h>

#include <map>

#include "gateway/sessions/core.h"
#include "tessera/client/core.h"

namespace tessera::gateway {
namespace {

using Closes = std::map<ClientId, std::string>;

class ClosesPort final : public Port {
 public:
  absl::StatusOr<Ticket> CheckTicket(std::string_view ticket,
                                     std::string& /*replacement*/) override {
    return Ticket{std::string(ticket), ""};
  }
  bool IsClear(ClientId /*client*/) override { return true; }
  void Send(ClientId /*client*/, std::string_view /*message*/) override {}
  void Close(ClientId client, std::uint16_t /*code*/, std::string_view text) override {
    closes[client] = text;
  }
  void Dial(WorkerId /*worker*/, const std::string& /*address*/) override {}
  void HangUp(WorkerId /*worker*/) override {}
  void Send(WorkerId /*worker*/, const v1::ServeRequest& /*message*/) override {}

  Closes closes;
};

TEST(CrowdingTest, ConnectionsWithoutAHelloMakeWayOldestFirst) {
  ClosesPort port;
  Core core({.max_clients = 2}, port);
  const auto join = [&](ClientId id) {
    client::Core player("ines");
    player.OnOpened();
    core.OnClientOpened(id, Instant());
    core.OnClient(id, player.TakeOutgoing().front(), Instant());
  };
  core.OnClientOpened(ClientId{1}, Instant());
  core.OnClientOpened(ClientId{2}, Instant());
  join(ClientId{3});
  EXPECT_EQ(port.closes, (Closes{{ClientId{1}, "silent"}}));
  join(ClientId{4});
  join(ClientId{5});
  EXPECT_EQ(
      port.closes,
      (Closes{{ClientId{1}, "silent"}, {ClientId{2}, "silent"}, {ClientId{5}, "gateway_full"}}));
}

}  // namespace
}  // namespace tessera::gateway
