#include "examples/caravans/upgrade.h"

#include <utility>

namespace caravans {

using tessera::Container;

Upgrade::Upgrade(tessera::Game& game, tessera::Kind<Traveller> travellers,
                 tessera::Kind<Market> markets, std::function<void(Container&)> furnish)
    : markets_(markets), commission_(game.AddMessage<Commission>("commission", {.durable = true})) {
  game.OnMessage(
      travellers, commission_,
      [furnish = std::move(furnish)](Container& container, tessera::Entity<Traveller>,
                                     const tessera::Message<Commission>&) { furnish(container); });
}

void Upgrade::Tick(Container& placeless) const {
  for (const auto [id, position, market] : placeless.Entities(markets_)) {
    if (market.is_world_furnished || market.last_caller == tessera::EntityId{}) continue;
    market.is_world_furnished = placeless.Send(commission_, id, market.last_caller).has_value();
  }
}

}  // namespace caravans
