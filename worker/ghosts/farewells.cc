#include "worker/ghosts/farewells.h"

namespace tessera::worker {

void Farewells::Add(std::unique_ptr<Ghost> ghost, WorkerId from, Tick tick) {
  gallery_.Add(*ghost);
  // The heir has the entity by now, unless it has just had to pass it on.
  const std::uint64_t ticks = ghost->worker == self_ ? 1 : patience_ticks_;
  farewells_.push_back({std::move(ghost), from, tick, ticks});
}

void Farewells::OnReceipt(WorkerId heir, WorkerId from, Tick tick) {
  receipts_[{heir, from}] = tick;
}

void Farewells::Expire(absl::FunctionRef<bool(WorkerId)> is_live) {
  for (Farewell& farewell : farewells_) {
    const WorkerId heir = farewell.ghost->worker;
    const auto receipt = receipts_.find({heir, farewell.from});
    const bool has_arrived = receipt != receipts_.end() && receipt->second >= farewell.tick;
    if (has_arrived || farewell.ticks_left-- == 0 || !is_live(heir) || !is_live(farewell.from)) {
      gallery_.Remove(*farewell.ghost);
      farewell.ghost.reset();
    }
  }
  std::erase_if(farewells_, [](const Farewell& farewell) { return farewell.ghost == nullptr; });
  absl::erase_if(receipts_, [&](const auto& receipt) {
    return !is_live(receipt.first.first) || !is_live(receipt.first.second);
  });
}

}  // namespace tessera::worker
