#include "worker/sim/save_history.h"

#include "common/entity_block.h"
#include "common/status.h"
#include "worker/sim/batch_writer.h"
#include "worker/sim/samples.h"

namespace tessera::worker {
namespace {

// A delta this near the size of a whole batch is not worth lengthening the chain for.
constexpr double kLargeDeltaShare = 0.75;

bool IsSaved(const Table& table) { return !table.layout().header.transient(); }

// Without those that have been despawned.
std::size_t CountRows(std::span<const Selection> selections) {
  std::size_t count = 0;
  for (const Selection& selection : selections) {
    if (selection.table->presence() != v1::PRESENCE_ENDED) count += selection.size();
  }
  return count;
}

bool IsDue(const Table& table, double age_seconds) {
  const internal::KindDeclaration* kind = table.layout().kind;
  return kind == nullptr || age_seconds - table.compared_at >= kind->save_seconds;
}

void TakeChangedRows(Table& table, double age_seconds, std::vector<std::uint32_t>& rows) {
  table.TakeChangedRows(rows);
  table.compared_at = age_seconds;
}

}  // namespace

struct SaveHistory::Delta {
  v1::Batch head;  // With the removals.
  std::vector<Selection> rows;
  std::vector<Table*> held_back;  // Of these, only the edited rows were taken.
  std::size_t bytes = 0;
  std::size_t whole_bytes = 0;  // What a whole batch would take instead.
};

absl::Status SaveHistory::Restore(std::span<const std::string> saved, Contents& contents) {
  TESSERA_ASSIGN_OR_RETURN(const v1::Batch image, FoldImage(saved));
  for (const v1::EntityBlock& block : image.blocks()) outdated_ |= contents.Add(block);
  contents.SettleArrivals();

  std::vector<std::uint32_t> already_saved;
  contents.ForEachTable([&](Table& table) {
    if (IsSaved(table)) table.TakeChangedRows(already_saved);
  });
  has_whole_ = !saved.empty();
  for (std::size_t index = 1; index < saved.size(); ++index) delta_bytes_ += saved[index].size();
  return absl::OkStatus();
}

std::optional<ContainerChanges> SaveHistory::Snapshot(Contents& contents, double age_seconds,
                                                      bool everything) {
  Delta delta = TakeDelta(contents, age_seconds, everything);
  if (delta.bytes == 0 && !outdated_) return std::nullopt;

  ContainerChanges changes{.whole = PrefersWhole(delta), .entities_written = CountRows(delta.rows)};
  NoteCharacters(delta, changes);
  if (changes.whole) {
    // A whole batch holds every row as it is now, so nothing is held back any longer.
    std::vector<std::uint32_t> also_changed;
    for (Table* table : delta.held_back) TakeChangedRows(*table, age_seconds, also_changed);
    for (Selection& selection : delta.rows) selection.all = true;
    delta.head.clear_removed();
    changes.entities_written += also_changed.size();
    if (outdated_) changes.entities_written = CountRows(delta.rows);
  }
  delta.head.set_container(Raw(contents.container()));
  changes.batch = SerialiseBatch(delta.head, delta.rows);

  delta_bytes_ = changes.whole ? 0 : delta_bytes_ + changes.batch.size();
  has_whole_ = true;
  outdated_ = false;
  return changes;
}

SaveHistory::Delta SaveHistory::TakeDelta(Contents& contents, double age_seconds, bool everything) {
  Delta delta;
  contents.ForEachTable([&](Table& table) {
    if (!IsSaved(table)) return;
    Selection& selection = delta.rows.emplace_back(Selection{.table = &table});
    if (everything || IsDue(table, age_seconds)) {
      TakeChangedRows(table, age_seconds, selection.rows);
    } else {
      table.TakeEditedRows(selection.rows);
      delta.held_back.push_back(&table);
    }
    delta.bytes += selection.size() * table.row_bytes();
    delta.whole_bytes += table.size() * table.row_bytes();
  });
  for (const EntityId id : contents.TakeRemoved()) delta.head.add_removed(Raw(id));
  delta.bytes += delta.head.removed().size() * sizeof(EntityId);
  return delta;
}

void SaveHistory::NoteCharacters(const Delta& delta, ContainerChanges& changes) {
  for (const std::uint64_t id : delta.head.removed()) characters_.erase(EntityId{id});
  for (const Selection& selection : delta.rows) {
    const Table& table = *selection.table;
    for (const std::uint32_t row : selection.rows) {
      const EntityId id = table.ids()[row];
      if (!IsCharacter(id) || table.presence() == v1::PRESENCE_ENDED) continue;
      if (SessionKindOf(table.TraitsAt(row))) ++changes.players_written;
      const Hops hops = table.hops()[row];
      const auto [saved, is_new] = characters_.try_emplace(id, hops);
      if (is_new || std::exchange(saved->second, hops) != hops) {
        changes.new_characters.emplace_back(id, hops);
      }
    }
  }
}

bool SaveHistory::PrefersWhole(const Delta& delta) const {
  const bool large =
      static_cast<double>(delta.bytes) >= kLargeDeltaShare * static_cast<double>(delta.whole_bytes);
  const bool outgrown = delta_bytes_ + delta.bytes > delta.whole_bytes;
  return !has_whole_ || outdated_ || large || outgrown;
}

}  // namespace tessera::worker
