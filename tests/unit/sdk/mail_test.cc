// Post offices whose posts the test carries, delays or loses.
#include <functional>
#include <set>

#include "tessera/tessera.h"
#include "tests/unit/sdk/test_world.h"
#include "worker/mail/post_bag.h"
#include "worker/sim/world.h"

namespace tessera::worker {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr EntityId kWriter{1};
constexpr EntityId kReader{2};

// Two workers: one has the writer in the west, and the other the reader in the east.
class MailTest : public testing::Test {
 protected:
  using Posts = std::vector<PostPointer>;
  using Tome = std::array<char, kMaxMessageBytes>;

  MailTest() {
    game_.OnMessage(thing_, word_, [this](Container& container, auto self, const auto& message) {
      heard_.push_back(message.body);
      if (message.body < 0) container.Despawn(self.id);
    });
    game_.OnUndelivered(thing_, word_, [this](Container&, auto, const auto& failed) {
      returned_.emplace_back(failed.body, failed.cause);
    });
    game_.OnTick([this](Container& container) {
      if (order_ && !container.Entities(thing_).empty()) std::exchange(order_, {})(container);
    });
    west_.Start(game_, {kWest, kMiddle});
    east_.Start(game_, {kEast});
    west_->Insert(Thing(kWriter, kWest));
    east_->Insert(Thing(kReader, kEast));
  }

  // With a weight, it has a receipt that lasts, and that passes for so much mail.
  static v1::Batch Thing(EntityId id, ContainerKey container, std::size_t weight = 0) {
    const Vec3 position{50 + 100.0 * static_cast<double>(Raw(container)), 0, 50};
    v1::Batch batch =
        BatchOf(container, {{.id = Raw(id), .position = position, .state = BytesOf(0)}});
    if (weight == 0) return batch;
    v1::Traits traits;
    traits.mutable_mailbox()->set_weight(weight);
    traits.mutable_mailbox()->add_receipts()->set_due_tick(2000);
    AppendTraits(traits.SerializeAsString(), 1, *batch.mutable_blocks(0));
    return batch;
  }

  static PostOffice& OfficeOf(TestWorld& world) { return world->world().mail; }
  static OpenContainer& ContainerOf(TestWorld& world, ContainerKey container) {
    return *world->world().residents.FindContainer(container);
  }

  // Runs a tick that reads these posts, and returns those that it makes.
  static Posts Run(TestWorld& world, std::uint64_t tick, Posts posts = {}) {
    for (PostPointer& post : posts) OfficeOf(world).Accept(std::move(post));
    world.tick = tick - 1;
    world.RunTick();
    return OfficeOf(world).TakePosts();
  }

  Posts Write(std::uint64_t tick, EntityId to, int word) {
    order_ = [=, this](Container& container) {
      accepted_ = container.Send(word_, kWriter, to, word).has_value();
    };
    return Run(west_, tick);
  }

  Game game_;
  Kind<int> thing_ = game_.AddKind<int>("thing");
  MessageType<int> word_ = game_.AddMessage<int>("word");
  MessageType<Tome> tome_ = game_.AddMessage<Tome>("tome");
  std::function<void(Container&)> order_;
  bool accepted_ = false;
  std::vector<int> heard_;
  std::vector<std::pair<int, MessageFailure>> returned_;
  TestWorld west_;
  TestWorld east_;
};

TEST_F(MailTest, ALetterOnOneWorkerIsHandledOnceAfterSkippedTicks) {
  west_->Insert(Thing(EntityId{3}, kWest));
  Posts posts = Write(1001, EntityId{3}, 7);
  for (std::uint64_t tick = 1050; tick < 1060; ++tick) posts = Run(west_, tick, std::move(posts));
  EXPECT_THAT(heard_, ElementsAre(7));
  EXPECT_THAT(returned_, IsEmpty());
}

TEST_F(MailTest, AnExpiredLetterIsReportedThoughTheNextIsAnswered) {
  Write(1001, kReader, 1);
  Write(1100, kReader, 2);
  Posts both = Run(west_, 1200);
  Run(west_, 1321, Run(east_, 1320, std::move(both)));
  EXPECT_THAT(heard_, ElementsAre(2));
  EXPECT_THAT(returned_, ElementsAre(Pair(1, MessageFailure::kUnreachable)));
}

TEST_F(MailTest, AContainerKeepsADespawnedEntitysReceiptUntilItExpires) {
  Run(east_, 1002, Write(1001, kReader, -1));
  ASSERT_THAT(heard_, ElementsAre(-1));
  EXPECT_FALSE(OfficeOf(east_).TryToRest(ContainerOf(east_, kEast)));
  Run(west_, 1022, Run(east_, 1021, Run(west_, 1020)));
  EXPECT_THAT(returned_, IsEmpty());
  Run(east_, 1400);
  EXPECT_TRUE(OfficeOf(east_).TryToRest(ContainerOf(east_, kEast)));
  EXPECT_EQ(ContainerOf(east_, kEast).contents.bytes(), 0);
}

TEST_F(MailTest, AHandledLetterWhoseAnswersWereAllLostIsNotCalledGone) {
  Run(east_, 1002, Write(1001, kReader, -1));
  Posts last_try = Run(west_, 1300);
  Run(east_, 1399);
  Run(west_, 1401, Run(east_, 1400, std::move(last_try)));
  EXPECT_THAT(returned_, ElementsAre(Pair(-1, MessageFailure::kUnreachable)));
}

TEST_F(MailTest, ABusyMailboxFallsDueOnFewTicks) {
  for (std::uint64_t tick = 1001; tick < 1050; ++tick) Write(tick, EntityId{tick}, 0);
  std::set<std::uint64_t> due;
  for (const auto& channel : MailboxOf(*west_->world().residents.Find(kWriter)).channels()) {
    due.insert(channel.due_tick());
  }
  EXPECT_LE(due.size(), 4);
}

TEST_F(MailTest, AContainersMailIsBoundedAndCountsInItsSize) {
  for (std::uint64_t id = 10; id < 110; ++id) west_->Insert(Thing(EntityId{id}, kWest));
  order_ = [this](Container& container) {
    for (const Entity<int> self : container.Entities(thing_)) {
      while (container.Send(tome_, self.id, kReader)) continue;
    }
  };
  Run(west_, 1001);
  const std::size_t counted = ContainerOf(west_, kWest).contents.bytes();
  const std::size_t taken = west_->HandOver(kWest).ByteSizeLong();
  EXPECT_LE(taken, counted);
  EXPECT_NEAR(taken, kMaxContainerMailBytes, kMaxOutboxBytes);
  EXPECT_EQ(west_->world().residents.directory().mail_bytes, 0);
}

TEST_F(MailTest, AWorkerWithTooMuchMailRefusesSendsUntilSomeHasGone) {
  west_->Insert(Thing(EntityId{3}, kMiddle, kMaxWorkerMailBytes));
  Write(1001, kReader, 1);
  EXPECT_FALSE(accepted_);
  Write(2001, kReader, 1);
  EXPECT_TRUE(accepted_);
}

TEST_F(MailTest, ANewSenderWaitsWhileReceiptsHaveNoRoom) {
  east_->Insert(Thing(EntityId{3}, kEast, 2 * kMaxContainerMailBytes));
  Run(east_, 1902, Write(1901, EntityId{3}, 1));
  EXPECT_THAT(heard_, IsEmpty());
  Run(east_, 2000);
  Run(east_, 2002, Run(west_, 2001));
  EXPECT_THAT(heard_, ElementsAre(1));
}

TEST_F(MailTest, ABagGivesBackItsPostsAndRefusesOneThatIsCutShort) {
  const Posts posts = Write(1001, kReader, 1);
  std::string bytes;
  Pack(*posts.at(0), bytes);
  Pack(*posts.at(0), bytes);
  std::string_view bag(bytes.data(), bytes.size() - 1);
  v1::Post post;
  ASSERT_TRUE(Unpack(bag, post));
  EXPECT_EQ(post.SerializeAsString(), posts[0]->SerializeAsString());
  EXPECT_FALSE(Unpack(bag, post));
}

}  // namespace
}  // namespace tessera::worker
