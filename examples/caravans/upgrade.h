// Adding to a world that is already running: one that the first release seeded gets its ferries and
// its hatch.
//
// Such a world has no market either, so the first enquiry makes one, with a default state that says
// what is missing. Having no place, the market cannot spawn. It commissions a traveller, by a
// durable message, so that no crash can leave the work undone.
//
// A crash before the traveller's next save has the message handled again, while a ferry that has
// already reached another worker lives on. A spare ferry does no harm, but never make value so.
#pragma once

#include <functional>

#include "examples/caravans/trade.h"
#include "examples/caravans/traveller.h"
#include "tessera/game.h"

namespace caravans {

class Upgrade {
 public:
  Upgrade(tessera::Game& game, tessera::Kind<Traveller> travellers, tessera::Kind<Market> markets,
          std::function<void(tessera::Container&)> furnish);

  void Tick(tessera::Container& placeless) const;

 private:
  struct Commission {};

  tessera::Kind<Market> markets_;
  tessera::MessageType<Commission> commission_;
};

}  // namespace caravans
