// The bounds on sockets that are not clients.
#include "gateway/shell/lobby.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace tessera::gateway {
namespace {

TEST(LobbyTest, TheOldestGivesWayToANewcomerAndTheRestWhenTheirTimeIsUp) {
  using std::chrono::seconds;
  using testing::Pair;
  Lobby lobby(2);
  std::vector<std::pair<int, Lobby::Eviction>> evicted;
  const auto enter_at = [&](int second) {
    return lobby.Enter([&, second](Lobby::Eviction why) { evicted.emplace_back(second, why); },
                       Instant(seconds(second)));
  };
  lobby.Leave(enter_at(0));
  for (const int second : {1, 2, 3}) enter_at(second);
  lobby.EvictOverdue(Instant(seconds(2)) + Lobby::kLongestStay);

  EXPECT_THAT(evicted, testing::ElementsAre(Pair(1, Lobby::Eviction::kCrowdedOut),
                                            Pair(2, Lobby::Eviction::kOverdue)));
  EXPECT_EQ(lobby.size(), 1);
}

}  // namespace
}  // namespace tessera::gateway
