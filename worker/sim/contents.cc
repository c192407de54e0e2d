#include "worker/sim/contents.h"

#include "common/entity_block.h"

namespace tessera::worker {
namespace {

std::span<const std::byte> StateAt(const v1::EntityBlock& block, std::size_t row) {
  const std::size_t size = block.state_size();
  return std::as_bytes(std::span(block.states())).subspan(row * size, size);
}

void AddRow(const v1::EntityBlock& block, std::size_t row, const void* state, Table& table) {
  table.Add(IdAt(block, row), HopsAt(block, row), PositionAt(block, row), state);
}

}  // namespace

Table& Contents::TableAt(std::size_t slot) {
  while (tables_.size() <= slot) tables_.emplace_back((*layouts_)[tables_.size()]);
  return tables_[slot];
}

std::size_t Contents::entity_count() const {
  std::size_t count = 0;
  for (const Table& table : tables_) count += table.size();
  return count;
}

std::size_t Contents::dormant_count() const {
  std::size_t count = 0;
  for (const Table& table : tables_) count += table.layout().kind == nullptr ? table.size() : 0;
  return count;
}

std::size_t Contents::bytes() const {
  std::size_t total = 0;
  for (const Table& table : tables_) total += table.size() * table.row_bytes();
  return total;
}

bool Contents::Add(const v1::EntityBlock& block) {
  if (RowCount(block) == 0) return false;
  const Layout* layout = layouts_->FindKind(block.kind());
  if (layout != nullptr && block.version() < layout->kind->version && layout->kind->migrate) {
    return Migrate(block, *layout);
  }
  const bool readable = layout != nullptr && block.version() == layout->kind->version &&
                        block.state_size() == layout->kind->state_size;
  if (!readable) layout = &layouts_->DormantLike(block);

  Table& table = TableAt(layout->slot);
  for (std::size_t row = 0; row < RowCount(block); ++row) {
    AddRow(block, row, StateAt(block, row).data(), table);
  }
  return block.transient() != layout->header.transient();
}

bool Contents::Migrate(const v1::EntityBlock& block, const Layout& layout) {
  bool migrated_any = false;
  std::vector<std::byte> migrated(layout.kind->state_size);
  for (std::size_t row = 0; row < RowCount(block); ++row) {
    const OldState old{.version = block.version(), .bytes = StateAt(block, row)};
    if (layout.kind->migrate(old, migrated.data())) {
      AddRow(block, row, migrated.data(), TableAt(layout.slot));
      migrated_any = true;
    } else {
      AddRow(block, row, old.bytes.data(), TableAt(layouts_->DormantLike(block).slot));
    }
  }
  return migrated_any;
}

void Contents::Add(const Contents& other) {
  for (const Table& from : other.tables_) {
    for (std::size_t row = 0; row < from.size(); ++row) {
      TableAt(from.layout().slot).AddRowOf(from, row);
    }
  }
}

v1::Batch Contents::ToBatch(ContainerKey container) const {
  v1::Batch batch;
  batch.set_container(Raw(container));
  for (const Table& table : tables_) {
    if (!table.empty()) *batch.add_blocks() = table.ToBlock();
  }
  return batch;
}

}  // namespace tessera::worker
