#include "examples/caravans/trade.h"

#include <algorithm>
#include <utility>

namespace caravans {
namespace {

using tessera::Container;
using tessera::Entity;
using tessera::Message;

constexpr double kDefaultTradesPerSecond = 20;
constexpr double kMostTradesPerSecond = 10'000;
constexpr std::uint32_t kHighestPrice = 20;

}  // namespace

Trade::Trade(tessera::Game& game, tessera::Kind<Traveller> travellers,
             tessera::Setting<int> population)
    : travellers_(travellers),
      population_(std::move(population)),
      trades_per_second_(game.AddSetting<double>("trades_per_second", kDefaultTradesPerSecond,
                                                 {0, kMostTradesPerSecond})),
      markets_(game.AddPlaceless<Market>("market")),
      market_(markets_.Named("grand-bazaar")),
      enquiry_(game.AddMessage<Enquiry>("enquiry")),
      offer_(game.AddMessage<Offer>("offer")),
      payment_(game.AddMessage<Payment>("payment", {.durable = true})) {
  AnswerEnquiries(game);
  game.OnMessage(travellers_, offer_,
                 [*this](Container& container, Entity<Traveller> buyer,
                         const Message<Offer>& offer) { Buy(container, buyer, offer.body); });
  HandlePayments(game);
}

void Trade::Seed(tessera::Seeder& seeder) const {
  seeder.Spawn(market_, {.is_world_furnished = true});
}

// One draw for the container picks its few buyers, so the rest cost nothing.
void Trade::Tick(Container& container) const {
  const tessera::EntityRange<Traveller> travellers = container.Entities(travellers_);
  if (travellers.empty()) return;
  const double share = static_cast<double>(travellers.size()) / std::max(*population_, 1);
  double buyers_due = *trades_per_second_ * container.dt() * std::min(share, 1.0);
  tessera::Random random = container.RandomFor(travellers[0].id).Fork(travellers.size());
  while (random.Chance(buyers_due--)) {
    const Entity<Traveller> buyer = travellers[random.Below(travellers.size())];
    const std::uint32_t budget = std::min(buyer.state.gold, kHighestPrice);
    container.Send(enquiry_, buyer.id, market_, {budget});
  }
}

void Trade::AnswerEnquiries(tessera::Game& game) const {
  const auto answer = [offer = offer_](Container& container, Entity<Market> market,
                                       const Message<Enquiry>& enquiry) {
    const tessera::EntityId seller = std::exchange(market.state.last_caller, enquiry.from);
    if (seller == tessera::EntityId{} || seller == enquiry.from) return;
    const std::uint64_t price = 1 + container.RandomFor(enquiry.from).Below(enquiry.body.budget);
    container.Reply(enquiry, offer, {seller, static_cast<std::uint32_t>(price)});
  };
  game.OnMessage(markets_, enquiry_, answer);
}

// The purse and the outbox are saved together, so the gold is in one or the other. A send can be
// refused, and then the gold stays in the purse.
void Trade::Buy(Container& container, Entity<Traveller> buyer, const Offer& offer) const {
  if (buyer.state.gold < offer.price) return;
  if (container.Send(payment_, buyer.id, offer.seller, {offer.price})) {
    buyer.state.gold -= offer.price;
  }
}

// Each payment ends in exactly one of these two.
void Trade::HandlePayments(tessera::Game& game) const {
  game.OnMessage(travellers_, payment_,
                 [](Container&, Entity<Traveller> seller, const Message<Payment>& payment) {
                   seller.state.gold += payment.body.gold;
                 });
  game.OnUndelivered(
      travellers_, payment_,
      [](Container&, Entity<Traveller> buyer, const tessera::Undelivered<Payment>& refund) {
        buyer.state.gold += refund.body.gold;
      });
}

}  // namespace caravans
