#include "worker/ghosts/rims.h"

#include <algorithm>
#include <utility>

#include "worker/ghosts/prefetch.h"

namespace tessera::worker {

void Rims::Forget() {
  rims_.clear();
  revision_.reset();
  MoveTo(0);
}

void Rims::BeginTick() {
  const Residents& residents = frontier_.world.residents;
  if (std::exchange(revision_, residents.revision()) != residents.revision()) {
    rims_.clear();
    for (const auto& [key, container] : residents.containers()) {
      const Border& border = frontier_.borders.Of(key);
      if (!border.quiet) rims_.push_back({key, container.get(), &border});
    }
  }
  early_choices_.clear();
  early_picks_.clear();
  MoveTo(0);
}

void Rims::MoveTo(std::size_t rim) {
  next_ = rim;
  next_key_.reset();
  if (rim == rims_.size()) return;
  next_key_ = rims_[rim].key;
  // The one after it arrives while the game runs.
  if (rim + 1 < rims_.size()) PrefetchWhole(rims_[rim + 1]);
}

const Sieve& Rims::SieveOf(Rim& rim, const Table& table) {
  const std::size_t kind = table.key().slot;
  const auto found = std::ranges::find(rim.sieves, kind, &Sieve::kind);
  return found != rim.sieves.end() ? *found : rim.sieves.emplace_back(frontier_, *rim.border, kind);
}

void Rims::ChooseEarly() {
  Rim& rim = rims_[next_];
  for (const auto& table : rim.container->contents.ground().tables()) {
    if (!IsMirroredEachTick(*table)) continue;
    const std::size_t first = early_picks_.size();
    SieveOf(rim, *table).Sift(*table, rows_, early_picks_);
    early_choices_.push_back({table.get(), first, early_picks_.size() - first});
    table->WatchRows();
  }
  MoveTo(next_ + 1);
}

void Rims::Offer(Lookouts& lookouts) {
  std::span<const EarlyChoice> early = early_choices_;
  for (std::size_t index = 0; index < rims_.size(); ++index) {
    if (index + 2 < rims_.size())
      Prefetch(rims_[index + 2].container->contents.ground().tables().data());
    if (index + 1 < rims_.size()) {
      for (const auto& table : rims_[index + 1].container->contents.ground().tables())
        PrefetchWhole(*table);
    }
    OfferRim(rims_[index], lookouts, early);
  }
  // One that waits to cross may have strayed far from a quiet container.
  for (const ContainerKey key : frontier_.world.crossings.with_waiters()) {
    Rim rim{key, frontier_.world.residents.FindContainer(key), &frontier_.borders.Of(key)};
    if (rim.border->quiet) OfferRim(rim, lookouts, early);
  }
}

// Takes the rim's own choices from the front of `early`.
void Rims::OfferRim(Rim& rim, Lookouts& lookouts, std::span<const EarlyChoice>& early) {
  lookouts.AddDecks(rim.container->contents, rim.border);
  const bool is_leaving = frontier_.heirs.contains(rim.key);
  rim.container->contents.ForEachTable([&](const Table& table) {
    const EarlyChoice* choice = nullptr;
    if (!early.empty() && early.front().table == &table) {
      choice = &early.front();
      early = early.subspan(1);
    }
    if (!is_leaving && IsMirroredEachTick(table)) OfferTable(rim, table, choice);
  });
}

void Rims::OfferTable(Rim& rim, const Table& table, const EarlyChoice* early) {
  picks_.clear();
  const auto touched = table.touched_rows();
  if (early == nullptr || !touched) {
    SieveOf(rim, table).Sift(table, rows_, picks_);
    return OfferPicks(table, picks_);
  }
  const std::span<const Pick> early_picks =
      std::span(early_picks_).subspan(early->first, early->size);
  if (touched->empty() && (early_picks.empty() || early_picks.back().row < table.size())) {
    return OfferPicks(table, early_picks);
  }

  changed_rows_.assign(touched->begin(), touched->end());
  std::ranges::sort(changed_rows_);
  changed_rows_.erase(std::ranges::unique(changed_rows_).begin(), changed_rows_.end());
  auto next = early_picks.begin();
  const auto keep_until = [&](std::size_t row) {
    for (; next != early_picks.end() && next->row < row; ++next) picks_.push_back(*next);
  };
  for (const std::uint32_t row : changed_rows_) {
    if (row >= table.size()) break;
    keep_until(row);
    while (next != early_picks.end() && next->row == row) ++next;
    SieveOf(rim, table).SiftRow(table, row, picks_);
  }
  keep_until(table.size());
  OfferPicks(table, picks_);
}

void Rims::OfferPicks(const Table& table, std::span<const Pick> picks) {
  WorkerId worker = frontier_.self;
  Outlet* outlet = nullptr;
  for (const Pick& pick : picks) {
    if (std::exchange(worker, pick.worker) != pick.worker) outlet = frontier_.ClearOutletTo(worker);
    if (outlet != nullptr) outlet->Offer(table, pick.row);
  }
}

}  // namespace tessera::worker
