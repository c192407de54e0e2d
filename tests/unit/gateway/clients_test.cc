// The parts of the WebSocket client and of the bots that need no gateway.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gateway/bots/latencies.h"
#include "tessera/client/connection.h"

namespace tessera {
namespace {

using client::GatewayUrl;
using std::chrono::microseconds;
using std::chrono::milliseconds;

TEST(GatewayUrlTest, GivesTheHostPortAndPath) {
  using testing::FieldsAre;
  EXPECT_THAT(GatewayUrl::Parse("ws://127.0.0.1:7090/ws").value(),
              FieldsAre("127.0.0.1", 7090, "/ws"));
  EXPECT_THAT(GatewayUrl::Parse("ws://play.example").value(), FieldsAre("play.example", 80, "/ws"));
  EXPECT_THAT(GatewayUrl::Parse("ws://[::1]:9/a/b?c=d").value(), FieldsAre("::1", 9, "/a/b?c=d"));
  EXPECT_THAT(GatewayUrl::Parse("ws://[::1]").value(), FieldsAre("::1", 80, "/ws"));
}

TEST(GatewayUrlTest, RefusesWhatItCouldNotDialOrWouldSpoilTheRequest) {
  for (const char* url : {"", "host:1", "wss://host/ws", "ws://", "ws://:1", "ws://host:",
                          "ws://host:0", "ws://host:65536", "ws://host:1x", "ws://::1",
                          "ws://user@host", "ws://host/a b", "ws://host/\r\nHost: other"}) {
    EXPECT_FALSE(GatewayUrl::Parse(url)) << url;
  }
}

TEST(LatenciesTest, AQuantileIsNeverBelowTheTrueOne) {
  bots::Latencies latencies;
  EXPECT_EQ(latencies.Quantile(0.99), std::nullopt);
  for (int count = 1; count <= 99; ++count) latencies.Add(milliseconds(count) - microseconds(1));
  latencies.Add(std::chrono::hours(1));
  EXPECT_EQ(latencies.Quantile(0.5), milliseconds(50));
  EXPECT_EQ(latencies.Quantile(0.99), milliseconds(99));
  EXPECT_EQ(latencies.Quantile(1), std::chrono::minutes(1));
}

}  // namespace
}  // namespace tessera
