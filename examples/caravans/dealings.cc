#include "examples/caravans/dealings.h"

#include "examples/caravans/chronicle.h"

namespace caravans {
namespace {

using tessera::Container;
using tessera::Entity;
using tessera::EntityId;

constexpr std::uint32_t kHighestPriceOfNews = 5;

}  // namespace

Dealings::Dealings(tessera::Game& game, tessera::Kind<Adventurer> adventurers, const Trade& trade)
    : adventurers_(adventurers),
      offer_(trade.offers()),
      payment_(trade.payments()),
      sell_(game.AddCommand<Sell>(
          "sell", {.fields = {{"to", &Sell::to}},
                   .per_second = 2,
                   .check = [](const Sell& sell) { return sell.to != EntityId{}; }})),
      give_(game.AddCommand<Give>(
          "give",
          {.fields = {{"to", &Give::to}, {"gold", &Give::gold}},
           .per_second = 5,
           .check = [](const Give& give) { return give.to != EntityId{} && give.gold > 0; }})),
      paid_(game.AddEvent<Paid>("paid", {{"from", &Paid::from}, {"gold", &Paid::gold}})) {
  HandlePayments(game);
}

void Dealings::Tick(Container& ground) const {
  for (const auto& sell : ground.Commands(sell_)) {
    const std::uint64_t price = 1 + ground.RandomFor(sell.character).Below(kHighestPriceOfNews);
    const Offer offer{sell.character, static_cast<std::uint32_t>(price)};
    if (!ground.Send(offer_, sell.character, sell.body.to, offer)) sell.Reject(kTryLater);
  }
  for (const auto& gift : ground.Commands(give_)) Pay(ground, gift);
}

void Dealings::Pay(Container& ground, const tessera::Command<Give>& gift) const {
  const auto [to, gold] = gift.body;
  const auto giver = ground.Find(adventurers_, gift.character);
  if (!giver || giver->state.gold < gold) return gift.Reject(kTooPoor);
  if (!ground.Send(payment_, giver->id, to, {gold})) return gift.Reject(kTryLater);
  giver->state.gold -= gold;
  Chronicle::NoteGift(ground, *giver, gold);
}

void Dealings::HandlePayments(tessera::Game& game) const {
  game.OnMessage(adventurers_, payment_,
                 [paid = paid_](Container& container, Entity<Adventurer> payee,
                                const tessera::Message<Payment>& payment) {
                   payee.state.gold += payment.body.gold;
                   Chronicle::NotePaid(container, payee, payment.body.gold);
                   if (const auto session = container.SessionOf(payee.id)) {
                     session->Send(paid, {payment.from, payment.body.gold});
                   }
                 });
  game.OnUndelivered(
      adventurers_, payment_,
      [](Container&, Entity<Adventurer> giver, const tessera::Undelivered<Payment>& refund) {
        giver.state.gold += refund.body.gold;
      });
}

}  // namespace caravans
