// The game of the gateway's tests and benchmark: heroes who walk about a square on a seam, count,
// give gold away, and let loose sheep.
#include <cmath>
#include <cstdint>

#include "tessera/tessera.h"

namespace {

using tessera::Container;
using tessera::EntityId;
using tessera::Vec3;

constexpr double kMetresPerSecond = 6;

struct Hero {
  Vec3 velocity;
  std::uint32_t gold = 100;
  std::uint32_t last_number = 0;
  // Numbers that were not one more than the last.
  std::uint32_t slips = 0;
};

// It darts about and bleats in every tick, until it is calmed.
struct Sheep {
  std::uint32_t bleats = 0;
  bool is_calm = false;
};

struct Walk {
  float x = 0;
  float z = 0;
};

struct Number {
  std::uint32_t value = 0;
};

struct Gift {
  EntityId to{};
  std::uint32_t gold = 0;
};

// Every third sheep that is calmed goes away.
struct Calm {
  EntityId sheep{};
};

void TurnBack(double position, double& velocity, double side) {
  if (std::abs(position) > side / 2 && position * velocity > 0) velocity = -velocity;
}

class Plaza {
 public:
  Plaza() {
    game_.Replicate(heroes_, {.owner_fields = {{"gold", &Hero::gold},
                                               {"last_number", &Hero::last_number},
                                               {"slips", &Hero::slips}}});
    game_.Replicate(sheep_, {.fields = {{"bleats", &Sheep::bleats}, {"calm", &Sheep::is_calm}}});
    game_.AddCharacters(heroes_, [this](Container& home, const tessera::Login<Hero>& login) {
      if (login.first) login.place.position = Anywhere(home.RandomFor(login.character));
    });
    game_.OnSessionOpened([](Container&, tessera::Session session) {
      session.Control(session.character());
      session.Follow(session.character());
    });
    game_.OnMessage(heroes_, payment_, [](Container&, auto hero, const auto& message) {
      hero.state.gold += message.body.gold;
    });
    game_.OnMessage(sheep_, calming_, [](Container& container, auto sheep, const auto&) {
      sheep.state.is_calm = true;
      if (Raw(sheep.id) % 3 == 0) container.Despawn(sheep.id);
    });
    game_.OnTick([this](Container& container) {
      ObeyHeroes(container);
      ObeyShepherds(container);
      Move(container);
    });
  }

  const tessera::Game& game() const { return game_; }

 private:
  Vec3 Anywhere(tessera::Random random) const {
    return {random.Uniform(-*side_ / 2, *side_ / 2), 0, random.Uniform(-*side_ / 2, *side_ / 2)};
  }

  void ObeyHeroes(Container& container) const {
    const auto hero_of = [&](const auto& command) -> Hero& {
      return container.Find(heroes_, command.character).value().state;
    };
    for (auto& command : container.Commands(walk_)) {
      hero_of(command).velocity = Vec3{command.body.x, 0, command.body.z} * kMetresPerSecond;
    }
    for (auto& command : container.Commands(count_)) {
      Hero& hero = hero_of(command);
      if (command.body.value != hero.last_number + 1) ++hero.slips;
      hero.last_number = command.body.value;
    }
    for (auto& command : container.Commands(give_)) {
      Hero& hero = hero_of(command);
      const Gift& gift = command.body;
      if (hero.gold >= gift.gold && container.Send(payment_, command.character, gift.to, gift)) {
        hero.gold -= gift.gold;
      }
    }
  }

  void ObeyShepherds(Container& container) const {
    for (auto& command : container.Commands(release_)) {
      const tessera::Random random = container.RandomFor(command.character);
      for (std::uint32_t index = 0; index < command.body.value; ++index) {
        container.Spawn(sheep_, Anywhere(random.Fork(index)), {});
      }
    }
    for (auto& command : container.Commands(calm_)) {
      container.Send(calming_, command.character, command.body.sheep, command.body);
    }
  }

  void Move(Container& container) const {
    for (auto [id, position, hero] : container.Entities(heroes_)) {
      TurnBack(position.x, hero.velocity.x, *side_);
      TurnBack(position.z, hero.velocity.z, *side_);
      position += hero.velocity * container.dt();
    }
    for (auto [id, position, sheep] : container.Entities(sheep_)) {
      if (sheep.is_calm) continue;
      position += (Anywhere(container.RandomFor(id)) - position) * 0.1;
      ++sheep.bleats;
    }
  }

  tessera::Game game_;
  const tessera::Setting<double> side_ = game_.AddSetting<double>("side", 8);
  const tessera::Kind<Hero> heroes_ = game_.AddKind<Hero>("hero");
  const tessera::Kind<Sheep> sheep_ = game_.AddKind<Sheep>("sheep");
  const tessera::MessageType<Gift> payment_ = game_.AddMessage<Gift>("payment", {.durable = true});
  const tessera::MessageType<Calm> calming_ = game_.AddMessage<Calm>("calming");
  const tessera::CommandType<Walk> walk_ = game_.AddCommand<Walk>(
      "walk", {.fields = {{"x", &Walk::x}, {"z", &Walk::z}}, .coalesce = true});
  const tessera::CommandType<Number> count_ = game_.AddCommand<Number>(
      "count", {.fields = {{"value", &Number::value}}, .per_second = 1000});
  const tessera::CommandType<Gift> give_ = game_.AddCommand<Gift>(
      "give", {.fields = {{"to", &Gift::to}, {"gold", &Gift::gold}}, .per_second = 1000});
  const tessera::CommandType<Number> release_ = game_.AddCommand<Number>(
      "release", {.fields = {{"value", &Number::value}}, .roles = {"shepherd"}});
  const tessera::CommandType<Calm> calm_ =
      game_.AddCommand<Calm>("calm", {.fields = {{"sheep", &Calm::sheep}}, .per_second = 1000});
};

}  // namespace

int main(int argc, char** argv) { return tessera::Run(Plaza().game(), argc, argv); }
