// What gateways are told, and how long they are remembered.
#include "orchestrator/leases/guide.h"

#include "tests/unit/leases/core_test.h"

namespace tessera::orchestrator {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Connection kStream{1001};
constexpr Connection kOtherStream{1002};

v1::GuideRequest HeartbeatOf(const std::string& name, std::uint32_t clients = 0) {
  v1::GuideRequest heartbeat;
  heartbeat.mutable_gateway()->set_name(name);
  heartbeat.set_client_url("ws://gateway.example:1/ws");
  heartbeat.set_clients(clients);
  return heartbeat;
}

class GuideTest : public CoreTest {
 protected:
  Guide& guide() { return core_->guide(); }

  absl::Status Join(Connection stream, const v1::GuideRequest& heartbeat) {
    TESSERA_RETURN_IF_ERROR(guide().OnOpened(stream, now_));
    return guide().OnHeartbeat(stream, heartbeat, now_);
  }

  std::vector<Connection> Informed() { return guide().TakeErrands(now_).send_current; }
};

TEST_F(GuideTest, AnswersEachHeartbeatAndTellsOfAFenceAtOnceButNotOfASave) {
  ASSERT_TRUE(Join(kStream, HeartbeatOf("g")).ok());
  EXPECT_THAT(Informed(), ElementsAre(kStream));
  EXPECT_EQ(guide().current()->workers_size(), 2);

  Save(a_, {});
  EXPECT_THAT(Informed(), IsEmpty());
  EXPECT_EQ(guide().current()->revision(), ledger().world().revision());

  Crash(a_);
  EXPECT_THAT(Informed(), ElementsAre(kStream));
  ASSERT_EQ(guide().current()->workers_size(), 1);
  EXPECT_EQ(guide().current()->workers(0).name(), "b");

  core_->Stop([](const absl::Status&) {});
  Settle();
  EXPECT_THAT(Informed(), ElementsAre(kStream));
  EXPECT_TRUE(guide().current()->stopping());
}

TEST_F(GuideTest, ASilentGatewayIsUnreachableAndThenForgotten) {
  ASSERT_TRUE(Join(kStream, HeartbeatOf("g", 7)).ok());
  EXPECT_EQ(State().gateways(0).state(), "ready");
  EXPECT_EQ(State().gateways(0).clients(), 7);
  Pass(4s);
  EXPECT_EQ(State().gateways(0).state(), "unreachable");
  Pass(7s);
  EXPECT_THAT(guide().TakeErrands(now_).close, ElementsAre(kStream));
  EXPECT_THAT(State().gateways(), IsEmpty());
}

TEST_F(GuideTest, ARestartedGatewayIsListedOnceAndOutlastsItsOldStream) {
  ASSERT_TRUE(Join(kStream, HeartbeatOf("g", 7)).ok());
  ASSERT_TRUE(Join(kOtherStream, HeartbeatOf("g", 1)).ok());
  ASSERT_EQ(State().gateways_size(), 1);
  EXPECT_EQ(State().gateways(0).clients(), 1);
  guide().OnClosed(kStream);
  EXPECT_EQ(State().gateways_size(), 1);
  guide().OnClosed(kOtherStream);
  EXPECT_THAT(State().gateways(), IsEmpty());
}

TEST_F(GuideTest, RefusesBadNamesBadUrlsAndTooManyGateways) {
  EXPECT_TRUE(absl::IsInvalidArgument(Join(kStream, HeartbeatOf("a b"))));
  for (const char* url : {"javascript:alert(1)", "ws://a/\r\nSet-Cookie: b", ""}) {
    v1::GuideRequest heartbeat = HeartbeatOf("g");
    heartbeat.set_client_url(url);
    EXPECT_TRUE(absl::IsInvalidArgument(Join(kStream, heartbeat))) << url;
  }
  for (std::uint64_t stream = 0; stream < Guide::kMaxGateways; ++stream) {
    ASSERT_TRUE(guide().OnOpened(Connection{2000 + stream}, now_).ok());
  }
  EXPECT_TRUE(absl::IsResourceExhausted(Join(kStream, HeartbeatOf("g"))));
}

}  // namespace
}  // namespace tessera::orchestrator
