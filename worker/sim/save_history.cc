#include "worker/sim/save_history.h"

#include "common/entity_block.h"
#include "common/status.h"
#include "worker/sim/batch_writer.h"

namespace tessera::worker {
namespace {

// A delta this near the size of a whole batch is not worth lengthening the chain for.
constexpr double kLargeDeltaShare = 0.75;

bool IsSaved(const Table& table) { return !table.layout().header.transient(); }

std::size_t CountRows(std::span<const Selection> selections) {
  std::size_t count = 0;
  for (const Selection& selection : selections) count += selection.size();
  return count;
}

}  // namespace

struct SaveHistory::Delta {
  v1::Batch head;  // With the removals.
  std::vector<Selection> rows;
  std::vector<Table*> held_back;  // Of these, only the new rows were taken.
  std::size_t bytes = 0;
  std::size_t whole_bytes = 0;  // What a whole batch would take instead.
};

absl::Status SaveHistory::Restore(std::span<const std::string> saved, Contents& contents) {
  TESSERA_ASSIGN_OR_RETURN(const v1::Batch image, FoldImage(saved));
  for (const v1::EntityBlock& block : image.blocks()) outdated_ |= contents.Add(block);
  contents.SettleArrivals();

  std::vector<std::uint32_t> already_saved;
  for (Table& table : contents.tables()) {
    if (IsSaved(table)) table.TakeChangedRows(already_saved);
  }
  has_whole_ = !saved.empty();
  for (std::size_t index = 1; index < saved.size(); ++index) delta_bytes_ += saved[index].size();
  return absl::OkStatus();
}

std::optional<ContainerChanges> SaveHistory::Snapshot(ContainerKey container, Contents& contents,
                                                      double age_seconds, bool everything) {
  Delta delta = TakeDelta(contents, age_seconds, everything);
  if (delta.bytes == 0 && !outdated_) return std::nullopt;

  ContainerChanges changes{.whole = PrefersWhole(delta), .entities_written = CountRows(delta.rows)};
  if (changes.whole) {
    // A whole batch holds every row as it is now, so nothing is held back any longer.
    std::vector<std::uint32_t> also_changed;
    for (Table* table : delta.held_back) TakeChangedRows(*table, age_seconds, also_changed);
    for (Selection& selection : delta.rows) selection.all = true;
    delta.head.clear_removed();
    changes.entities_written += also_changed.size();
    if (outdated_) changes.entities_written = CountRows(delta.rows);
  }
  delta.head.set_container(Raw(container));
  changes.batch = SerialiseBatch(delta.head, delta.rows);

  delta_bytes_ = changes.whole ? 0 : delta_bytes_ + changes.batch.size();
  has_whole_ = true;
  outdated_ = false;
  return changes;
}

SaveHistory::Delta SaveHistory::TakeDelta(Contents& contents, double age_seconds, bool everything) {
  compared_at_.resize(contents.tables().size());
  Delta delta;
  for (Table& table : contents.tables()) {
    if (!IsSaved(table)) continue;
    Selection& selection = delta.rows.emplace_back(Selection{.table = &table});
    if (everything || IsDue(table, age_seconds)) {
      TakeChangedRows(table, age_seconds, selection.rows);
    } else {
      table.TakeNewRows(selection.rows);
      delta.held_back.push_back(&table);
    }
    for (const EntityId id : table.TakeRemoved()) delta.head.add_removed(Raw(id));
    delta.bytes += selection.size() * table.row_bytes();
    delta.whole_bytes += table.size() * table.row_bytes();
  }
  delta.bytes += delta.head.removed().size() * sizeof(EntityId);
  return delta;
}

void SaveHistory::TakeChangedRows(Table& table, double age_seconds,
                                  std::vector<std::uint32_t>& rows) {
  table.TakeChangedRows(rows);
  compared_at_[table.layout().slot] = age_seconds;
}

bool SaveHistory::IsDue(const Table& table, double age_seconds) const {
  const Layout& layout = table.layout();
  // Dormant entities never change.
  return layout.kind != nullptr &&
         age_seconds - compared_at_[layout.slot] >= layout.kind->save_seconds;
}

bool SaveHistory::PrefersWhole(const Delta& delta) const {
  const bool large =
      static_cast<double>(delta.bytes) >= kLargeDeltaShare * static_cast<double>(delta.whole_bytes);
  const bool outgrown = delta_bytes_ + delta.bytes > delta.whole_bytes;
  return !has_whole_ || outdated_ || large || outgrown;
}

}  // namespace tessera::worker
