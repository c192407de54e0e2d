// The parts of a handover: the log that saves carry, the links between workers, and entity ids.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "common/handover_log.h"
#include "tessera/random.h"
#include "tests/unit/mesh/batches.h"
#include "worker/saves/id_mint.h"
#include "worker/seams/links.h"

namespace tessera::worker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr WorkerId kA{1};
constexpr WorkerId kB{2};
constexpr ContainerKey kHere{0};

TEST(HandoverLogTest, KeepsOnlyTheNewestFactAboutAnEntityThatCrossesForEver) {
  HandoverLog log;
  for (Hops hops = 1; hops < 10'000; hops += 2) {
    log.NoteArrival(BatchOf(kHere, {{7, hops}}));
    log.NoteDeparture(DepartureOf(kA, kB, BatchOf(kHere, {{7, hops + 1}})));
  }
  const v1::Journal journal = log.Take();
  EXPECT_THAT(journal.arrived_ids(), IsEmpty());
  ASSERT_EQ(journal.departures_size(), 1);
  EXPECT_EQ(HopsAt(journal.departures(0).batch().blocks(0), 0), 10'000);
  EXPECT_EQ(log.size(), 0);
}

TEST(HandoverLogTest, LeavesTransientEntitiesOut) {
  v1::Batch batch = BatchOf(kHere, {{7, 1}});
  batch.mutable_blocks(0)->set_transient(true);
  HandoverLog log;
  log.NoteArrival(batch);
  log.NoteDeparture(DepartureOf(kA, kB, batch));
  EXPECT_EQ(log.Take().ByteSizeLong(), 0);
}

TEST(HandoverLogTest, ForgettingAnArrivalDoesNotPutItsDepartureBackInFlight) {
  v1::Journal sealed;
  sealed.add_arrived_ids(7);
  sealed.add_arrived_hops(1);
  HandoverLog log;
  log.Merge(sealed, HandoverLog::Age::kSealed);
  log.NoteDeparture(DepartureOf(kA, kB, BatchOf(kHere, {{7, 1}})));
  log.ForgetSealedArrivals();
  EXPECT_EQ(log.Take().ByteSizeLong(), 0);
}

class Wire final : public Port {
 public:
  void SendSeam(const std::string& /*address*/, const v1::CrossRequest& message) override {
    messages.push_back(message);
  }
  void SendControl(const v1::AttendRequest& /*message*/) override {}
  void HangUp(WorkerId /*peer*/) override {}
  void Save(std::shared_ptr<const v1::SaveRequest> /*save*/) override {}
  void Load(const v1::LoadRequest& /*load*/) override {}
  void RedialStore() override {}
  void SendGateway(GatewayStream /*stream*/, const v1::ServeResponse& /*message*/) override {}
  void CloseGateway(GatewayStream /*stream*/) override {}

  std::vector<v1::CrossRequest> messages;
};

class LinksTest : public testing::Test {
 protected:
  LinksTest() {
    a_.AddPeer(kB, "b");
    b_.AddPeer(kA, "a");
  }

  // Each message arrives as many times as `copies` says.
  void RunTick(absl::FunctionRef<std::uint64_t()> copies) {
    now_ += 10ms;
    const Tick tick{++ticks_};
    a_.Deliver(tick, now_, [](WorkerId, v1::Parcel&) {});
    b_.Deliver(tick, now_, [&](WorkerId, v1::Parcel& parcel) {
      taken_.push_back(parcel.handovers(0).container());
    });
    a_.Flush(tick, now_);
    b_.Flush(tick, now_);
    for (const v1::CrossRequest& message : std::exchange(wire_.messages, {})) {
      Links& receiver = message.to_worker() == Raw(kA) ? a_ : b_;
      for (std::uint64_t left = copies(); left > 0; --left) receiver.Receive(message);
    }
  }

  Wire wire_;
  diagnostics::Recorder recorder_{diagnostics::Role::kWorker, Instant()};
  Links a_{kA, 10ms, wire_, recorder_};
  Links b_{kB, 10ms, wire_, recorder_};
  Instant now_{};
  std::uint64_t ticks_ = 0;
  std::vector<std::uint32_t> taken_;
};

TEST_F(LinksTest, DeliverInOrderAndOnceThoughMessagesAreLostAndRepeated) {
  Random random(1);
  std::vector<std::uint32_t> sent(500);
  std::iota(sent.begin(), sent.end(), 0);
  for (const std::uint32_t number : sent) {
    a_.Outgoing(kB).add_handovers()->set_container(number);
    RunTick([&] { return random.Below(3); });
  }
  for (int tick = 0; tick < 100; ++tick) RunTick([] { return 1; });
  EXPECT_EQ(taken_, sent);
  EXPECT_TRUE(a_.IsClear(kB, now_ + 1h));
}

TEST_F(LinksTest, ASilentPeerIsFirstAvoidedAndThenReported) {
  a_.Outgoing(kB).add_handovers();
  RunTick([] { return 0; });
  EXPECT_TRUE(a_.IsClear(kB, now_ + 400ms));
  EXPECT_FALSE(a_.IsClear(kB, now_ + 600ms));
  EXPECT_THAT(a_.Unreachable(now_ + 600ms), IsEmpty());
  EXPECT_THAT(a_.Unreachable(now_ + 2s), ElementsAre(kB));
}

TEST_F(LinksTest, ALostHandoverIsWarnedOfOnceWhileItIsRetriedAndAgainWhenItsPeerIsFenced) {
  a_.Outgoing(kB).add_handovers();
  for (int tick = 0; tick < 100; ++tick) RunTick([] { return 0; });
  EXPECT_EQ(recorder_.Snapshot().active_pending(), 1);
  a_.RemovePeer(kB, now_);
  const v1::DiagnosticSnapshot snapshot = recorder_.Snapshot();
  EXPECT_EQ(snapshot.active_pending(), 0);
  ASSERT_EQ(snapshot.events_size(), 2);
  EXPECT_EQ(snapshot.events(0).reason_code(), "no_answer");
  EXPECT_EQ(snapshot.events(1).reason_code(), "fenced");
  EXPECT_EQ(snapshot.events(1).retry_count(), snapshot.counters().at("handover|retried|deferred"));
}

TEST_F(LinksTest, NothingIsTakenFromAFencedPeerEvenIfItHasArrived) {
  a_.Outgoing(kB).add_handovers();
  RunTick([] { return 1; });
  b_.RemovePeer(kA, now_);
  for (int tick = 0; tick < 100; ++tick) RunTick([] { return 1; });
  EXPECT_THAT(taken_, IsEmpty());
}

TEST(IdMintTest, RefusesWhenItsBlocksRunOutAndResumesWithTheNext) {
  IdMint mint(WorkerId{3}, 5);
  EXPECT_EQ(mint.BlockInUse(), 0);
  EXPECT_EQ(mint.Mint(), EntityId{0x0003'000005'000000});
  EXPECT_EQ(mint.BlockInUse(), 5);
  mint.OnReserved(5);
  std::uint64_t minted = 1;
  while (mint.Mint()) ++minted;
  EXPECT_EQ(minted, 1 << 24);
  mint.OnReserved(9);
  EXPECT_EQ(mint.Mint(), EntityId{0x0003'000009'000000});
}

}  // namespace
}  // namespace tessera::worker
