// Messages: travellers buy from each other, wherever they are, and no crash makes or loses gold.
//
//   buyer  -> market   Enquiry   plain: if a crash loses it, there is one trade fewer
//   market -> buyer    Offer     plain: it names the traveller who enquired before
//   buyer  -> seller   Payment   durable, because it carries gold
#pragma once

#include <cstdint>

#include "examples/caravans/traveller.h"
#include "tessera/game.h"

namespace caravans {

// A placeless entity: there is one in the world, and it is reached by name.
struct Market {
  tessera::EntityId last_caller{};
  // Whether the world has its ferries and its hatch. See upgrade.h.
  bool is_world_furnished = false;
};

struct Enquiry {
  std::uint32_t budget = 0;
};

struct Offer {
  tessera::EntityId seller{};
  std::uint32_t price = 0;
};

struct Payment {
  std::uint32_t gold = 0;
};

class Trade {
 public:
  // The rate of trade is shared out among `population` travellers.
  Trade(tessera::Game& game, tessera::Kind<Traveller> travellers, tessera::Setting<int> population);

  void Seed(tessera::Seeder& seeder) const;
  void Tick(tessera::Container& container) const;

  // Does nothing if the buyer cannot afford it.
  void Buy(tessera::Container& container, tessera::Entity<Traveller> buyer,
           const Offer& offer) const;

  const tessera::Placeless<Market>& markets() const { return markets_; }
  tessera::MessageType<Offer> offers() const { return offer_; }
  tessera::MessageType<Payment> payments() const { return payment_; }

 private:
  void AnswerEnquiries(tessera::Game& game) const;
  void HandlePayments(tessera::Game& game) const;

  tessera::Kind<Traveller> travellers_;
  tessera::Setting<int> population_;
  tessera::Setting<double> trades_per_second_;
  tessera::Placeless<Market> markets_;
  tessera::NamedAddressee<Market> market_;
  tessera::MessageType<Enquiry> enquiry_;
  tessera::MessageType<Offer> offer_;
  tessera::MessageType<Payment> payment_;
};

}  // namespace caravans
