// Commands that name an entity: adventurers sell news to travellers, and give their gold away.
//
// The gateway lets a client name only what it sees. Gold moves as in trade.h, so none is made or
// lost, and a gift reaches an adventurer who has just logged out.
#pragma once

#include <cstdint>

#include "examples/caravans/adventurer.h"
#include "examples/caravans/trade.h"
#include "tessera/game.h"

namespace caravans {

// Why a command is rejected. A client sees 128 more.
inline constexpr std::uint8_t kTooPoor = 0;
inline constexpr std::uint8_t kTryLater = 1;

struct Sell {
  tessera::EntityId to{};
};

struct Give {
  tessera::EntityId to{};
  std::uint32_t gold = 0;
};

struct Paid {
  tessera::EntityId from{};
  std::uint32_t gold = 0;
};

class Dealings {
 public:
  Dealings(tessera::Game& game, tessera::Kind<Adventurer> adventurers, const Trade& trade);

  void Tick(tessera::Container& ground) const;

 private:
  void HandlePayments(tessera::Game& game) const;
  void Pay(tessera::Container& ground, const tessera::Command<Give>& gift) const;

  tessera::Kind<Adventurer> adventurers_;
  tessera::MessageType<Offer> offer_;
  tessera::MessageType<Payment> payment_;
  tessera::CommandType<Sell> sell_;
  tessera::CommandType<Give> give_;
  tessera::Event<Paid> paid_;
};

}  // namespace caravans
