// Messages between entities, and placeless entities.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "tessera/tessera.h"
#include "tessera/testing.h"

namespace tessera {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Mesh;
using ::testing::ThrowsMessage;

constexpr const char* kStreet = R"(
[world]
tick_hz = 20
[grid]
origin = [0, -5, 0]
cell_size = [10, 10, 10]
cells = [4, 1, 1]
[[container]]
scope = "cellar"
id = "hall"
center = [0, 0, 0]
size = [10, 10, 10]
[mesh]
idle_seconds = 1
)";

constexpr std::uint64_t kSecond = 20;

Vec3 InCell(int cell) { return {10.0 * cell + 5, 0, 5}; }
std::string CellName(int cell) { return "cell_" + std::to_string(cell) + "_0_0"; }
std::string WorkerName(int index) { return "w" + std::to_string(index + 1); }

struct Person {
  int gold = 100;
};

struct Guild {
  int gold = 7;
};

struct Note {
  int value = 0;
};

struct Heard {
  Tick tick;
  EntityId by;
  EntityId from;
  int value;
  std::string container;
};

struct Returned {
  Tick tick;
  int value;
  MessageFailure cause;
  bool sender_despawned;
};

auto Value(int value) { return Field("value", &Heard::value, value); }
auto ValueAt(int value, Tick tick) { return AllOf(Value(value), Field(&Heard::tick, tick)); }
auto Cause(MessageFailure cause) { return Field("cause", &Returned::cause, cause); }

// A street of four cells, with one person in each, who do as the test says.
struct Street {
  using Order = std::function<void(Container&, Entity<Person>)>;

  Street() {
    game.OnSeed([this](Seeder& seeder) {
      people.clear();
      for (int cell = 0; cell < 4; ++cell) people.push_back(*seeder.Spawn(person, InCell(cell)));
      if (seed_more) seed_more(seeder);
    });
    game.OnTick([this](Container& container) {
      for (const Entity<Person> self : container.Entities(person)) {
        if (const auto order = orders.extract(self.id)) order.mapped()(container, self);
      }
    });
    Listen(person, note);
    Listen(person, payment);
    Listen(guild, payment);
    Listen(crate, payment);
    for (const MessageType<Note> type : {note, payment}) {
      game.OnUndelivered(
          person, type,
          [this](Container& container, Entity<Person> self, const Undelivered<Note>& failed) {
            self.state.gold += failed.body.value;
            returned.push_back(
                {container.tick(), failed.body.value, failed.cause, failed.sender_despawned});
            if (failed.sender_despawned) {
              container.Send(payment, self.id, guild.Named("heirs"), failed.body);
            }
          });
    }
  }

  template <typename State>
  void Listen(Kind<State> kind, MessageType<Note> type) {
    game.OnMessage(
        kind, type, [this](Container& container, Entity<State> self, const Message<Note>& message) {
          self.state.gold += message.body.value;
          heard.push_back(
              {container.tick(), self.id, message.from, message.body.value, container.name()});
        });
  }

  // With as many workers as cells, each has the cell of its number.
  Mesh& Start(int workers = 4) {
    mesh.emplace(game,
                 testing::MeshOptions{.world = kStreet, .settings = settings, .workers = workers});
    for (int cell = 0; cell < 4; ++cell) {
      const std::string worker = WorkerName(cell % workers);
      if (mesh->OwnerOf(CellName(cell)) != worker) mesh->Move(CellName(cell), worker);
    }
    mesh->StepTo(Tick{10 * kSecond});
    return *mesh;
  }

  // These take effect in the next tick.
  void Also(EntityId id, const Order& order) {
    orders[id] = [before = orders[id], order](Container& container, Entity<Person> self) {
      if (before) before(container, self);
      order(container, self);
    };
  }
  void Send(MessageType<Note> type, EntityId from, const Addressee& to, int value) {
    Also(from, [=](Container& container, Entity<Person> self) {
      if (container.Send(type, from, to, {value})) self.state.gold -= value;
    });
  }
  void Walk(EntityId id, int cell) {
    Also(id, [=](Container&, Entity<Person> self) { self.position = InCell(cell); });
  }
  void Despawn(EntityId id) {
    Also(id, [=](Container& container, Entity<Person>) { container.Despawn(id); });
  }

  Tick In(std::uint64_t ticks) const { return Tick{Raw(mesh->tick()) + ticks}; }
  int GoldOf(EntityId id) const { return mesh->Find(person, id).value().state.gold; }
  bool AwaitHeard(std::size_t count) {
    return mesh->RunUntil([&] { return heard.size() >= count; }, 30 * kSecond);
  }

  Game game;
  Kind<Person> person = game.AddKind<Person>("person");
  Kind<Person> crate = game.AddKind<Person>("crate", {.keeps_loaded = false});
  Placeless<Guild> guild = game.AddPlaceless<Guild>("guild", {.keeps_loaded = false});
  MessageType<Note> note = game.AddMessage<Note>("note");
  MessageType<Note> payment = game.AddMessage<Note>("payment", {.durable = true});

  std::vector<std::string> settings;
  std::function<void(Seeder&)> seed_more;
  std::vector<EntityId> people;
  std::map<EntityId, Order> orders;
  std::vector<Heard> heard;
  std::vector<Returned> returned;
  std::optional<Mesh> mesh;
};

class MessagesTest : public ::testing::Test, protected Street {};

// What must not depend on placement, on one worker and on four.
class PlacementTest : public MessagesTest, public ::testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Workers, PlacementTest, ::testing::Values(1, 4));

TEST_P(PlacementTest, MessagesAreHandledInTheNextTickInOrderOfSenderAndOfSending) {
  Start(GetParam());
  Send(note, people[3], people[1], 3);
  Send(note, people[0], people[1], 1);
  Send(note, people[0], people[1], 2);
  const Tick next = In(2);
  mesh->Step(3 * kSecond);
  EXPECT_THAT(heard, ElementsAre(ValueAt(1, next), ValueAt(2, next), ValueAt(3, next)));
  EXPECT_EQ(heard.at(0).from, people[0]);
  EXPECT_EQ(heard.at(0).container, CellName(1));
  EXPECT_THAT(returned, IsEmpty());
}

TEST_P(PlacementTest, AReplyNamesTheMessageThatItAnswers) {
  const auto question = game.AddMessage<int>("question");
  const auto answer = game.AddMessage<double>("answer");
  std::optional<MessageId> asked;
  std::optional<Message<double>> answered;
  game.OnMessage(person, question, [&](Container& container, auto, const Message<int>& message) {
    EXPECT_EQ(message.in_reply_to, std::nullopt);
    container.Reply(message, answer, message.body / 2.0);
  });
  game.OnMessage(person, answer, [&](auto&, auto, const auto& message) { answered = message; });
  Start(GetParam());
  Also(people[0], [&](Container& container, Entity<Person> self) {
    asked = container.Send(question, self.id, people[2], 5);
  });
  mesh->Step(3);
  ASSERT_TRUE(asked && answered);
  EXPECT_EQ(answered->in_reply_to, asked);
  EXPECT_EQ(answered->from, people[2]);
  EXPECT_EQ(answered->body, 2.5);
}

TEST_P(PlacementTest, AnItemThatTwoPickUpAtOnceGoesToOneOfThem) {
  const auto item = game.AddKind<Note>("item");
  const auto pick_up = game.AddMessage<Note>("pick-up");
  game.OnMessage(item, pick_up, [&](Container& container, Entity<Note> self, const auto& message) {
    if (container.Reply(message, payment, self.state)) container.Despawn(self.id);
  });
  std::vector<std::pair<EntityId, Tick>> too_late;
  game.OnUndelivered(person, pick_up, [&](Container& container, auto self, const auto& failed) {
    EXPECT_EQ(failed.cause, MessageFailure::kGone);
    too_late.emplace_back(self.id, container.tick());
  });
  EntityId purse{};
  seed_more = [&](Seeder& seeder) { purse = *seeder.Spawn(item, {10.1, 0, 5}, {50}); };
  Start(GetParam());
  for (const EntityId id : {people[0], people[1]}) {
    Also(id, [&, id](Container& container, auto) { container.Send(pick_up, id, purse); });
  }
  const Tick failure = In(3);
  mesh->Step(10 * kSecond);
  EXPECT_EQ(GoldOf(people[0]), 150);
  EXPECT_EQ(GoldOf(people[1]), 100);
  EXPECT_THAT(too_late, ElementsAre(std::pair(people[1], failure)));
  EXPECT_THAT(mesh->Entities(item), IsEmpty());
}

// The target crosses to another worker in tick 2, and is sent a message in every tick.
TEST_P(PlacementTest, EachMessageIsHandledOrFailsWhicheverPhaseOfAHandoverItsTargetEndsIn) {
  for (int last_tick = 0; last_tick < 6; ++last_tick) {
    SCOPED_TRACE(last_tick);
    heard.clear();
    returned.clear();
    Start(GetParam());
    const std::uint64_t first = Raw(In(1));
    for (int tick = 0; tick < 8; ++tick) {
      Send(note, people[0], people[1], tick);
      Send(payment, people[3], people[1], 10);
      if (tick == 2 && tick <= last_tick) Walk(people[1], 2);
      if (tick == last_tick) Despawn(people[1]);
      mesh->Step();
    }
    mesh->Step(10 * kSecond);
    std::vector<int> outcomes;
    for (const Heard& message : heard) {
      if (message.from != people[0]) continue;
      EXPECT_EQ(Raw(message.tick), first + message.value + 1);
      outcomes.push_back(message.value);
    }
    EXPECT_EQ(outcomes.size(), last_tick);
    const int paid = static_cast<int>(heard.size() - outcomes.size());
    for (const Returned& failed : returned) {
      EXPECT_EQ(failed.cause, MessageFailure::kGone);
      if (failed.value == 10) continue;
      // The answer to one message also fails the one that was sent meanwhile.
      EXPECT_EQ(Raw(failed.tick), first + std::max(last_tick + 2, failed.value + 1));
      outcomes.push_back(failed.value);
    }
    EXPECT_THAT(outcomes, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
    EXPECT_EQ(GoldOf(people[3]), 100 - 10 * paid);
  }
}

TEST_P(PlacementTest, AMessageWithNoHandlerComesBackAndHoldsUpNoOther) {
  const auto shout = game.AddMessage<Note>("shout");
  game.OnUndelivered(person, shout, [&](Container& container, auto, const auto& failed) {
    returned.push_back({container.tick(), failed.body.value, failed.cause, false});
  });
  Start(GetParam());
  Send(shout, people[0], people[1], 1);
  Send(note, people[0], people[1], 2);
  mesh->Step(3);
  EXPECT_THAT(heard, ElementsAre(Value(2)));
  EXPECT_THAT(returned, ElementsAre(AllOf(Cause(MessageFailure::kNotHandled),
                                          Field(&Returned::tick, mesh->tick()))));
}

TEST_P(PlacementTest, AMessageWakesASleeperAndReachesARiderOutOfTurn) {
  const auto ferry = game.AddKind<Note>("ferry", {.deck = Deck{.size = {2, 2, 2}}});
  const auto snail = game.AddKind<Person>("snail", {.tick_interval = 64});
  Listen(snail, note);
  EntityId rider{};
  seed_more = [&](Seeder& seeder) {
    seeder.Spawn(ferry, {32, 0, 2});
    rider = *seeder.Spawn(snail, {32, 0, 2});
    seeder.Sleep(people[2]);
  };
  Start(GetParam());
  Send(note, people[0], people[2], 1);
  mesh->Step();
  Send(note, people[0], rider, 2);
  mesh->Step(2);
  ASSERT_THAT(heard, ElementsAre(Value(1), ValueAt(2, mesh->tick())));
  EXPECT_EQ(heard[1].container, "deck");
  EXPECT_FALSE(mesh->Find(person, people[2]).value().asleep);
}

// People leap about and pester each other, and each keeps a digest of what it heard and when.
TEST(CrowdTest, AGameOfMessagesIsTheSameOnOneWorkerAndOnFourWhoseContainersKeepMoving) {
  const auto play = [](int workers) {
    Game game;
    const auto person = game.AddKind<std::uint64_t>("person");
    const auto word = game.AddMessage<std::uint64_t>("word");
    std::vector<EntityId> people;
    const auto absorb = [](Container& container, Entity<std::uint64_t> self, const auto& mail) {
      self.state = Random(self.state).Fork(mail.body).Fork(Raw(container.tick())).Bits();
    };
    game.OnMessage(person, word, absorb);
    game.OnUndelivered(person, word, absorb);
    game.OnSeed([&](Seeder& seeder) {
      for (int i = 0; i < 60; ++i) people.push_back(*seeder.Spawn(person, InCell(i % 4), i));
    });
    game.OnTick([&](Container& container) {
      for (auto [id, position, digest] : container.Entities(person)) {
        Random random = Random(digest).Fork(Raw(container.tick()));
        if (random.Chance(0.5)) position = InCell(static_cast<int>(random.Below(4)));
        while (random.Chance(0.5)) container.Send(word, id, people[random.Below(60)], digest);
        if (random.Chance(0.004)) container.Despawn(id);
        if (random.Chance(0.05)) container.Sleep(id);
      }
    });
    Mesh mesh(game, {.world = kStreet, .workers = workers});
    for (Random random(1); mesh.tick() < Tick{5 * kSecond}; mesh.Step()) {
      mesh.StartMove(CellName(static_cast<int>(random.Below(4))),
                     WorkerName(static_cast<int>(random.Below(workers))));
    }
    std::vector<std::uint64_t> digests;
    for (const auto& entity : mesh.Entities(person)) digests.push_back(entity.state);
    return digests;
  };
  const std::vector<std::uint64_t> alone = play(1);
  EXPECT_THAT(alone.size(), AllOf(::testing::Gt(20), ::testing::Lt(60)));
  EXPECT_EQ(play(4), alone);
}

TEST_F(MessagesTest, APaymentIsMadeOnceOrNotAtAllWheneverEitherSideCrashes) {
  for (const char* victim : {"w1", "w2"}) {
    for (std::uint64_t delay = 1; delay < 4 * kSecond; delay += 6) {
      SCOPED_TRACE(::testing::Message() << victim << " after " << delay);
      Start(2);
      Send(payment, people[0], people[1], 5);
      mesh->Step(delay);
      const bool committed = mesh->SavedEntities(person).at(0).state.gold == 95;
      mesh->Kill(victim);
      mesh->Step(10 * kSecond);
      const int paid = committed || victim == std::string("w2") ? 5 : 0;
      EXPECT_EQ(GoldOf(people[0]), 100 - paid);
      EXPECT_EQ(GoldOf(people[1]), 100 + paid);
    }
  }
}

TEST_F(MessagesTest, MessagesInFlightSurviveARestartAndADrain) {
  Start();
  for (int round = 1; round <= 2; ++round) {
    Send(note, people[0], people[1], 1);
    Send(payment, people[0], people[1], 10);
    mesh->Step();
    round == 1 ? mesh->Restart() : mesh->Drain(mesh->OwnerOf(CellName(0)));
    mesh->Step(10 * kSecond);
    EXPECT_EQ(GoldOf(people[1]), 100 + 11 * round);
  }
  EXPECT_THAT(returned, IsEmpty());
}

TEST_F(MessagesTest, MessagesToAnEntityThatIsLongGoneOrNeverWasComeBack) {
  Start();
  Despawn(people[1]);
  mesh->Step();
  mesh->Restart();
  Send(payment, people[0], people[1], 5);
  Send(note, people[0], EntityId{12345}, 1);
  mesh->Step(20 * kSecond);
  EXPECT_THAT(returned, ElementsAre(Cause(MessageFailure::kGone), Cause(MessageFailure::kGone)));
  EXPECT_EQ(GoldOf(people[0]), 100);
}

TEST_F(MessagesTest, ADespawnedSenderCanPassOnWhatComesBack) {
  Start();
  Despawn(people[1]);
  Send(payment, people[0], people[1], 5);
  Send(payment, people[0], people[2], 6);
  Despawn(people[0]);
  mesh->Step();
  EXPECT_EQ(mesh->Entities(person).size(), 2);
  ASSERT_TRUE(AwaitHeard(2));
  EXPECT_THAT(returned, ElementsAre(Field(&Returned::sender_despawned, true)));
  EXPECT_EQ(GoldOf(people[2]), 106);
  EXPECT_EQ(mesh->Find(guild, guild.Named("heirs").id()).value().state.gold, 12);
}

TEST_F(MessagesTest, AMessageWakesAnIdleInstanceWhichThenRestsAgain) {
  Listen(crate, note);
  Start();
  EntityId chest{};
  Also(people[0], [&](Container& container, Entity<Person> self) {
    chest = *container.Spawn(crate, self.position);
    container.Teleport(chest, {.scope = {"cellar", 1}});
  });
  mesh->Step(kSecond);
  ASSERT_EQ(mesh->Find(crate, chest).value().scope, "cellar/1");
  for (const MessageType<Note> type : {note, payment}) {
    ASSERT_TRUE(mesh->RunUntil([&] { return !mesh->Find(crate, chest); }, 15 * kSecond));
    Send(type, people[3], chest, 5);
    ASSERT_TRUE(AwaitHeard(heard.size() + 1));
  }
  EXPECT_EQ(mesh->Find(crate, chest).value().state.gold, 110);
  EXPECT_THAT(returned, IsEmpty());
}

TEST_P(PlacementTest, AContainerThatAMessageWakesStaysForItHoweverRareTheSaves) {
  constexpr std::uint64_t kFlush = 20 * kSecond;
  settings = {"saves.flush_seconds=20"};
  Listen(crate, note);
  Start(GetParam());
  EntityId chest{};
  Also(people[0], [&](Container& container, Entity<Person> self) {
    chest = *container.Spawn(crate, self.position);
    container.Teleport(chest, {.scope = {"cellar", 1}});
  });
  mesh->Step(kSecond);
  for (const auto& [type, flushes] : {std::pair(note, 1), std::pair(payment, 3)}) {
    ASSERT_TRUE(mesh->RunUntil([&] { return !mesh->Find(crate, chest); }, 4 * kFlush));
    heard.clear();
    Send(type, people[3], chest, 5);
    ASSERT_TRUE(mesh->RunUntil([&] { return !heard.empty(); }, flushes * kFlush + 5 * kSecond));
  }
  EXPECT_TRUE(mesh->RunUntil([&] { return !mesh->Find(crate, chest); }, 6 * kFlush));
  EXPECT_THAT(returned, IsEmpty());
}

TEST_F(MessagesTest, AFullOutboxRefusesUntilItIsAnswered) {
  Start();
  std::size_t sent = 0;
  const auto flood = [&](Container& container, Entity<Person> self) {
    while (container.Send(note, self.id, people[1])) ++sent;
  };
  for (const std::size_t round : {1, 2}) {
    Also(people[0], flood);
    mesh->Step(2);
    EXPECT_EQ(sent, round * kMaxOutboxMessages);
    EXPECT_EQ(heard.size(), sent);
  }
}

TEST_F(MessagesTest, ASendThatCannotBeKeptIsRefused) {
  const auto spark = game.AddKind<Note>("spark", {.transient = true});
  Start();
  Also(people[0], [&](Container& container, Entity<Person> self) {
    const EntityId transient = *container.Spawn(spark, self.position);
    EXPECT_FALSE(container.Send(payment, transient, self.id));
    EXPECT_FALSE(container.Send(note, people[1], self.id));
    EXPECT_FALSE(container.Send(note, self.id, EntityId{}));
    EXPECT_FALSE(container.Send(note, self.id, guild.Named("")));
    EXPECT_FALSE(container.Send(note, self.id, guild.Named(std::string(257, 'x'))));
    EXPECT_FALSE(container.Spawn(guild, self.position));
    EXPECT_TRUE(container.Send(payment, self.id, transient, {1}));
  });
  mesh->Step(5 * kSecond);
  EXPECT_THAT(returned, ElementsAre(Cause(MessageFailure::kNotHandled)));
}

TEST_F(MessagesTest, WhatABuildCannotReadWaitsForOneThatCanUnlessItIsPlain) {
  Start();
  Send(payment, people[0], people[1], 5);
  Send(note, people[0], people[1], 1);
  mesh->Step();
  Game other;
  other.AddKind<Person>("person");
  other.AddMessage<double>("payment", {.durable = true});
  mesh->Restart(other);
  mesh->Step(60 * kSecond);
  mesh->Restart(game);
  mesh->Step(10 * kSecond);
  EXPECT_THAT(heard, ElementsAre(Value(5)));
  EXPECT_THAT(returned, ElementsAre(Cause(MessageFailure::kUnreachable)));
}

TEST_F(MessagesTest, WrongDeclarationsAreReported) {
  const auto start_with = [](const std::function<void(Street&)>& declare) {
    return [declare] {
      Street street;
      declare(street);
      street.Start();
    };
  };
  const auto fails_with = [](const char* text) {
    return ThrowsMessage<testing::Error>(HasSubstr(text));
  };
  EXPECT_THAT(start_with([](Street& street) { street.game.AddMessage<int>("note"); }),
              fails_with("\"note\" is declared twice"));
  EXPECT_THAT(start_with([](Street& street) { street.Listen(street.person, street.note); }),
              fails_with("two handlers for the kind \"person\""));
  EXPECT_THAT(start_with([](Street& street) {
                street.Listen(street.game.AddKind<Person>("spark", {.transient = true}),
                              street.payment);
              }),
              fails_with("the transient kind \"spark\" cannot handle it"));
}

class PlacelessTest : public MessagesTest {};

TEST_F(PlacelessTest, ANameAlwaysGivesTheSameId) {
  EXPECT_EQ(Raw(guild.Named("reds").id()), 10415643886855857066U);
}

TEST_F(PlacelessTest, TheFirstMessageMakesOneWhichOutlastsIdlenessAndCrashes) {
  Start();
  for (const EntityId id : people) Send(payment, id, guild.Named("reds"), 10);
  Send(payment, people[0], guild.Named("\xff"), 1);
  ASSERT_TRUE(AwaitHeard(5));
  mesh->Kill(mesh->Find(guild, guild.Named("reds").id()).value().worker);
  ASSERT_TRUE(mesh->RunUntil([&] { return mesh->Entities(guild).empty(); }, 30 * kSecond));
  EXPECT_EQ(mesh->SavedEntities(guild).size(), 2);

  Send(payment, people[3], guild.Named("reds").id(), 10);
  ASSERT_TRUE(AwaitHeard(heard.size() + 1));
  EXPECT_EQ(mesh->Find(guild, guild.Named("reds").id()).value().state.gold, 57);
}

TEST_F(PlacelessTest, OneTicksStaysPutAndSpawnsIntoThePublicWorld) {
  const auto weather = game.AddPlaceless<Note>("weather");
  seed_more = [&](Seeder& seeder) {
    EXPECT_TRUE(seeder.Spawn(weather.Named("north"), {1000}));
    EXPECT_FALSE(seeder.Spawn(weather.Named("north")));
  };
  game.OnTick([&](Container& container) {
    for (auto [id, position, state] : container.Entities(weather)) {
      EXPECT_TRUE(container.is_placeless());
      EXPECT_EQ(container.NameOf(id), "north");
      EXPECT_FALSE(container.Teleport(id, {}));
      container.Despawn(id);
      if (++state.value == 1001) container.Spawn(crate, InCell(2));
    }
  });
  Start();
  EXPECT_EQ(mesh->Entities(weather).at(0).state.value, 1000 + Raw(mesh->tick()));
  EXPECT_EQ(mesh->Entities(crate).at(0).container, CellName(2));
}

}  // namespace
}  // namespace tessera
