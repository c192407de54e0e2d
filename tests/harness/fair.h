// A game with players, for tests of sessions, commands and characters.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "tessera/tessera.h"
#include "tessera/testing.h"

namespace tessera::fair {

using testing::Client;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Mesh;
using ClientState = client::Core::State;

inline constexpr int kSecond = 30;
inline constexpr const char* kWorld = R"(
[world]
name = "fair"
tick_hz = 30
[[container]]
id = "west"
center = [-50, 0, 0]
size = [100, 20, 100]
[[container]]
id = "east"
center = [50, 0, 0]
size = [100, 20, 100]
[[container]]
scope = "cellar"
id = "hall"
center = [0, 0, 0]
size = [20, 20, 20]
)";

struct Hero {
  std::uint32_t gold = 100;
  std::uint32_t level = 1;
  // It walks to and fro between -3 and 3, over the seam.
  float speed = 0;
  std::uint32_t last_number = 0;
  std::uint32_t numbers = 0;
};

struct Sheep {
  std::uint32_t wool = 0;
  double speed = 0;
};

struct Number {
  std::uint32_t value = 0;
};

struct Pace {
  float speed = 0;
};

struct Gift {
  EntityId to{};
  std::uint32_t gold = 0;
};

struct Diary {
  std::uint32_t logins = 0;
  std::uint32_t last_number = 0;
};

// A game whose tests can add to what happens in a tick.
class PlayersTest : public ::testing::Test {
 protected:
  PlayersTest() {
    game_.Replicate(heroes_,
                    {.fields = {{"level", &Hero::level}}, .owner_fields = {{"gold", &Hero::gold}}});
    game_.AllowSplitting();
    game_.Replicate(sheep_, {.fields = {{"wool", &Sheep::wool}}});
    game_.AddCharacters(heroes_, [this](Container& home, Login<Hero> login) {
      if (login.first) login.place.position = {-2, 0, 0};
      if (login.role == "prisoner") login.place = {{1, 0, 1}, {"cellar", 7}};
      Diary diary = home.RecordOf(diary_, login.character).value();
      ++diary.logins;
      home.SetRecord(diary_, login.character, diary);
    });
    game_.OnSessionOpened([this](Container& container, Session session) {
      log_.push_back(std::string(session.name()) + " opened");
      logins_ = container.RecordOf(diary_, session.character()).value().logins;
      if (session.role() == "blind") return;
      session.Control(session.character());
      session.Follow(session.character());
    });
    game_.OnSessionClosed([this](Container&, Session session, CloseReason reason) {
      log_.push_back(std::string(session.name()) + " " + std::string(NameOf(reason)));
    });
    game_.OnMessage(heroes_, payment_, [](Container&, Entity<Hero> hero, const auto& message) {
      hero.state.gold += message.body.gold;
    });
    game_.OnUndelivered(heroes_, payment_, [](Container&, Entity<Hero> hero, const auto& message) {
      hero.state.gold += message.body.gold;
    });
    game_.OnTick([this](Container& container) {
      TakeCommands(container);
      for (auto [id, position, hero] : container.Entities(heroes_)) {
        if (position.x * hero.speed > 0 && std::abs(position.x) > 3) hero.speed = -hero.speed;
        position.x += hero.speed * container.dt();
      }
      if (also_) also_(container);
    });
  }

  void TakeCommands(Container& container) {
    for (auto& command : container.Commands(count_)) {
      Hero& hero = container.Find(heroes_, command.character).value().state;
      hero.last_number = command.body.value;
      ++hero.numbers;
      numbers_.push_back(command.body.value);
      Diary diary = container.RecordOf(diary_, command.character).value();
      diary.last_number = command.body.value;
      container.SetRecord(diary_, command.character, diary);
    }
    for (auto& command : container.Commands(walk_)) {
      container.Find(heroes_, command.character).value().state.speed = command.body.speed;
      speeds_.push_back(command.body.speed);
    }
    for (auto& command : container.Commands(give_)) {
      Hero& hero = container.Find(heroes_, command.character).value().state;
      if (hero.gold < command.body.gold) {
        command.Reject(5);
      } else if (container.Send(payment_, command.character, command.body.to, command.body)) {
        hero.gold -= command.body.gold;
      }
    }
  }

  void Start(double linger_seconds = 3) {
    mesh_ = std::make_unique<Mesh>(
        game_,
        testing::MeshOptions{.world = kWorld, .workers = 3, .linger_seconds = linger_seconds});
    mesh_->Move("west", "w1");
    mesh_->Move("east", "w2");
  }

  // Runs once, in the container of that character's session.
  void Once(const std::string& name, std::function<void(Container&, Session)> act) {
    bool done = false;
    also_ = [&](Container& container) {
      const std::optional<Session> session = container.SessionOf(CharacterId(name));
      if (session && !std::exchange(done, true)) act(container, *session);
    };
    ASSERT_TRUE(mesh_->RunUntil([&] { return done; }));
    also_ = nullptr;
  }

  // Whether or not the payee is in view, or anywhere.
  void Pay(const std::string& payer, const std::string& payee, std::uint32_t gold) {
    Once(payer, [&](Container& container, Session session) {
      ASSERT_TRUE(
          container.Send(payment_, session.character(), CharacterId(payee), {.gold = gold}));
      container.Find(heroes_, session.character())->state.gold -= gold;
    });
  }

  void AwaitSettled(const Client& client) {
    ASSERT_TRUE(mesh_->RunUntil([&] { return client.unsettled() == 0; }, 20 * kSecond));
  }

  CloseReason AwaitEnd(const Client& client) {
    EXPECT_TRUE(mesh_->RunUntil([&] { return client.state() == ClientState::kEnded; }));
    return client.closed().value_or(client::Closed()).reason;
  }

  void AwaitRest(const std::string& name) {
    ASSERT_TRUE(mesh_->RunUntil([&] { return !mesh_->Find(heroes_, CharacterId(name)); }));
  }

  void AwaitSight(const Client& client, EntityId id) {
    ASSERT_TRUE(mesh_->RunUntil([&] { return client.view().Contains(id); }, 5 * kSecond));
  }

  testing::Entity<Hero> HeroOf(const std::string& name) {
    return mesh_->Find(heroes_, CharacterId(name)).value();
  }

  // Sends the next number on each of so many ticks.
  void Count(Client& client, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      if (client.SendPacked("count", Number{sent_ + 1})) ++sent_;
      mesh_->Step();
    }
  }

  std::vector<std::uint32_t> AllSent() const {
    std::vector<std::uint32_t> all(sent_);
    std::iota(all.begin(), all.end(), 1);
    return all;
  }

  template <typename Wanted>
  static std::vector<Wanted> Take(Client& client) {
    std::vector<Wanted> wanted;
    for (const client::Notice& notice : client.TakeNotices()) {
      if (const auto* held = std::get_if<Wanted>(&notice)) wanted.push_back(*held);
    }
    return wanted;
  }

  Rejection FateOf(Client& client, std::optional<client::Sequence> sequence) {
    EXPECT_TRUE(sequence);
    AwaitSettled(client);
    for (const client::Rejected& rejected : Take<client::Rejected>(client)) {
      if (rejected.sequence == sequence) return rejected.reason;
    }
    return Rejection::kNone;
  }

  Game game_;
  const Kind<Hero> heroes_ = game_.AddKind<Hero>("hero");
  const Kind<Sheep> sheep_ = game_.AddKind<Sheep>("sheep");
  const MessageType<Gift> payment_ = game_.AddMessage<Gift>("payment", {.durable = true});
  const Event<Number> chime_ = game_.AddEvent<Number>("chime", {{"value", &Number::value}});
  const CommandType<Number> count_ =
      game_.AddCommand<Number>("count", {.fields = {{"value", &Number::value}}, .per_second = 200});
  const CommandType<Pace> walk_ =
      game_.AddCommand<Pace>("walk", {.fields = {{"speed", &Pace::speed}},
                                      .check = [](const Pace& pace) { return pace.speed <= 50; },
                                      .coalesce = true});
  const CommandType<Gift> give_ =
      game_.AddCommand<Gift>("give", {.fields = {{"to", &Gift::to}, {"gold", &Gift::gold}}});
  const CommandType<Number> decree_ =
      game_.AddCommand<Number>("decree", {.roles = {"queen"}, .per_second = 2});
  const Profile near_sighted_ = game_.AddProfile("near", {.view_radius = 5, .budget = 500});
  const RecordType<Diary> diary_{"diary"};

  std::function<void(Container&)> also_;
  std::vector<std::string> log_;
  std::vector<std::uint32_t> numbers_;
  std::vector<float> speeds_;
  std::uint32_t logins_ = 0;
  std::uint32_t sent_ = 0;
  std::unique_ptr<Mesh> mesh_;
};

}  // namespace tessera::fair
