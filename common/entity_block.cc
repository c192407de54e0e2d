#include "common/entity_block.h"

#include <ranges>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "common/status.h"

namespace tessera {
namespace {

v1::EntityBlock& BlockLike(const v1::EntityBlock& model, v1::Batch& batch) {
  for (v1::EntityBlock& block : *batch.mutable_blocks()) {
    if (block.kind() == model.kind() && block.version() == model.version() &&
        block.state_size() == model.state_size() && block.transient() == model.transient()) {
      return block;
    }
  }
  v1::EntityBlock& block = *batch.add_blocks();
  block.set_kind(model.kind());
  block.set_version(model.version());
  block.set_state_size(model.state_size());
  block.set_transient(model.transient());
  return block;
}

absl::StatusOr<v1::Batch> ParseBatch(const std::string& bytes) {
  v1::Batch batch;
  if (!batch.ParseFromString(bytes)) return absl::DataLossError("a saved batch cannot be read");
  TESSERA_RETURN_IF_ERROR(Validate(batch));
  return batch;
}

}  // namespace

absl::Status Validate(const v1::Batch& batch) {
  for (const v1::EntityBlock& block : batch.blocks()) {
    const std::size_t rows = RowCount(block);
    if (block.ids().size() != rows * sizeof(EntityId) ||
        block.hops().size() != rows * sizeof(Hops) ||
        block.positions().size() != rows * sizeof(Vec3) ||
        block.states().size() != rows * block.state_size()) {
      return absl::DataLossError(
          absl::StrCat("the columns of kind \"", block.kind(), "\" differ in length"));
    }
  }
  return absl::OkStatus();
}

std::size_t EntityCount(const v1::Batch& batch) {
  std::size_t count = 0;
  for (const v1::EntityBlock& block : batch.blocks()) count += RowCount(block);
  return count;
}

void AppendRow(const v1::EntityBlock& from, std::size_t row, v1::Batch& batch) {
  v1::EntityBlock& to = BlockLike(from, batch);
  to.mutable_ids()->append(from.ids(), row * sizeof(EntityId), sizeof(EntityId));
  to.mutable_hops()->append(from.hops(), row * sizeof(Hops), sizeof(Hops));
  to.mutable_positions()->append(from.positions(), row * sizeof(Vec3), sizeof(Vec3));
  to.mutable_states()->append(from.states(), row * from.state_size(), from.state_size());
}

absl::StatusOr<v1::Batch> FoldImage(std::span<const std::string> batches) {
  if (batches.size() == 1) return ParseBatch(batches.front());
  v1::Batch image;
  absl::flat_hash_set<EntityId> decided;
  for (const std::string& bytes : std::views::reverse(batches)) {
    TESSERA_ASSIGN_OR_RETURN(const v1::Batch batch, ParseBatch(bytes));
    image.set_container(batch.container());
    ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
      if (decided.insert(IdAt(block, row)).second) AppendRow(block, row, image);
    });
    for (const std::uint64_t id : batch.removed()) decided.insert(EntityId{id});
  }
  return image;
}

void CountHop(v1::Batch& batch) {
  for (v1::EntityBlock& block : *batch.mutable_blocks()) {
    for (std::size_t row = 0; row < RowCount(block); ++row) {
      const Hops hops = HopsAt(block, row) + 1;
      std::memcpy(block.mutable_hops()->data() + row * sizeof(Hops), &hops, sizeof(Hops));
    }
  }
}

}  // namespace tessera
