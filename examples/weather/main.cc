// A placeless entity: there is one sky for the whole world, and farmers anywhere ask it the
// weather.
#include "tessera/tessera.h"

using tessera::Container;
using tessera::Entity;
using tessera::Message;

struct Sky {
  bool raining = false;
};

struct Farmer {
  int wet_days = 0;
};

struct Question {};

int main(int argc, char** argv) {
  tessera::Game game;
  const auto skies = game.AddPlaceless<Sky>("sky");
  const auto farmers = game.AddKind<Farmer>("farmer", {.tick_interval = 60});
  const auto question = game.AddMessage<Question>("question");
  const auto forecast = game.AddMessage<Sky>("forecast");

  game.OnSeed([=](tessera::Seeder& seeder) {
    for (int i = 0; i < 10; ++i) seeder.Spawn(farmers, {20.0 * i - 90, 0, 0});
  });

  game.OnTick([=](Container& container) {
    for (auto [id, position, sky] : container.Entities(skies)) {
      if (container.RandomFor(id).Chance(container.dt() / 5)) sky.raining = !sky.raining;
    }
    // The first question makes the sky.
    for (auto [id, position, farmer] : container.Entities(farmers)) {
      container.Send(question, id, skies.Named("overhead"));
    }
  });

  game.OnMessage(skies, question,
                 [=](Container& container, Entity<Sky> self, const Message<Question>& message) {
                   container.Reply(message, forecast, self.state);
                 });
  game.OnMessage(farmers, forecast,
                 [](Container&, Entity<Farmer> self, const Message<Sky>& message) {
                   if (message.body.raining) ++self.state.wet_days;
                 });

  return tessera::Run(game, argc, argv);
}
