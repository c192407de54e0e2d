#include "worker/sim/floor.h"

#include <algorithm>

#include "worker/sim/contents.h"

namespace tessera::worker {

bool Floor::empty() const { return std::ranges::all_of(tables_, &Table::empty); }

Table* Floor::FindTable(const TableKey& key) const {
  const auto found = std::ranges::lower_bound(tables_, key, {}, &Table::key);
  return found != tables_.end() && (*found)->key() == key ? found->get() : nullptr;
}

Table& Floor::TableAt(const TableKey& key) {
  if (Table* table = FindTable(key)) return *table;
  const auto place = std::ranges::lower_bound(tables_, key, {}, &Table::key);
  const Layout& layout = contents_.layouts()[key.slot];
  return **tables_.insert(place, std::make_unique<Table>(layout, key, *this));
}

Table& Floor::TableFor(const Layout& layout, v1::Presence presence, EntityId id) {
  TableKey key{layout.slot, presence};
  if (presence == v1::PRESENCE_AWAKE && layout.kind != nullptr && layout.kind->tick_interval > 1) {
    key.turn = Raw(id) % layout.kind->tick_interval;
  }
  return TableAt(key);
}

}  // namespace tessera::worker
