#include "common/entity_block.h"

#include <ranges>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "common/status.h"
#include "common/vectors.h"

namespace tessera {
namespace {

using TraitEnd = std::uint32_t;

bool HaveSameRide(const v1::EntityBlock& a, const v1::EntityBlock& b) {
  if (!a.has_ride() || !b.has_ride()) return a.has_ride() == b.has_ride();
  return a.ride().carrier() == b.ride().carrier() && a.ride().room() == b.ride().room() &&
         FrameOf(a) == FrameOf(b);
}

// Rows mostly come a block at a time, so the search starts from the newest.
v1::EntityBlock& BlockLike(const v1::EntityBlock& model, v1::Batch& batch) {
  for (int index = batch.blocks_size(); index-- > 0;) {
    v1::EntityBlock& block = *batch.mutable_blocks(index);
    if (HaveSameRide(block, model) && block.presence() == model.presence() &&
        HaveSameKind(block, model)) {
      return block;
    }
  }
  v1::EntityBlock& block = *batch.add_blocks();
  block.set_kind(model.kind());
  block.set_version(model.version());
  block.set_state_size(model.state_size());
  block.set_transient(model.transient());
  block.set_presence(model.presence());
  if (model.has_ride()) *block.mutable_ride() = model.ride();
  return block;
}

void CopyRow(const v1::EntityBlock& from, std::size_t row, v1::EntityBlock& to) {
  to.mutable_ids()->append(from.ids(), row * sizeof(EntityId), sizeof(EntityId));
  to.mutable_hops()->append(from.hops(), row * sizeof(Hops), sizeof(Hops));
  to.mutable_positions()->append(from.positions(), row * sizeof(Vec3), sizeof(Vec3));
  to.mutable_states()->append(from.states(), row * from.state_size(), from.state_size());
  AppendTraits(TraitsAt(from, row), RowCount(to), to);
}

bool HasSoundTraits(const v1::EntityBlock& block) {
  if (block.trait_ends().empty()) return block.traits().empty();
  if (block.trait_ends().size() != RowCount(block) * sizeof(TraitEnd)) return false;
  TraitEnd previous = 0;
  for (std::size_t row = 0; row < RowCount(block); ++row) {
    const auto end = ColumnAt<TraitEnd>(block.trait_ends(), row);
    if (end < std::exchange(previous, end)) return false;
  }
  return previous == block.traits().size();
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
        block.states().size() != rows * block.state_size() || !HasSoundTraits(block) ||
        block.settled() > rows || !v1::Presence_IsValid(block.presence())) {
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

Pose FrameOf(const v1::EntityBlock& block) {
  if (!block.has_ride()) return {};
  return {ToVec3(block.ride().origin()), ToQuaternion(block.ride().rotation())};
}

std::string_view TraitsAt(const v1::EntityBlock& block, std::size_t row) {
  if (block.trait_ends().empty()) return {};
  const TraitEnd begin = row == 0 ? 0 : ColumnAt<TraitEnd>(block.trait_ends(), row - 1);
  return std::string_view(block.traits())
      .substr(begin, ColumnAt<TraitEnd>(block.trait_ends(), row) - begin);
}

void AppendTraits(std::string_view traits, std::size_t rows, v1::EntityBlock& block) {
  if (traits.empty() && block.traits().empty()) return;
  block.mutable_traits()->append(traits);
  const auto end = static_cast<TraitEnd>(block.traits().size());
  std::string& ends = *block.mutable_trait_ends();
  ends.resize((rows - 1) * sizeof(TraitEnd));
  ends.append(reinterpret_cast<const char*>(&end), sizeof(end));
}

bool HaveSameKind(const v1::EntityBlock& a, const v1::EntityBlock& b) {
  return a.kind() == b.kind() && a.version() == b.version() && a.state_size() == b.state_size() &&
         a.transient() == b.transient();
}

void AppendRow(const v1::EntityBlock& from, std::size_t row, v1::Batch& batch) {
  CopyRow(from, row, BlockLike(from, batch));
}

void AppendRows(const v1::Batch& from, RowFilter is_wanted, v1::Batch& batch) {
  for (const v1::EntityBlock& block : from.blocks()) {
    v1::EntityBlock* to = nullptr;
    for (std::size_t row = 0; row < RowCount(block); ++row) {
      if (!is_wanted(block, row)) continue;
      if (to == nullptr) to = &BlockLike(block, batch);
      CopyRow(block, row, *to);
    }
  }
}

absl::StatusOr<v1::Batch> FoldImage(std::span<const std::string> batches) {
  if (batches.size() == 1) return ParseBatch(batches.front());
  v1::Batch image;
  absl::flat_hash_set<EntityId> decided;
  for (const std::string& bytes : std::views::reverse(batches)) {
    TESSERA_ASSIGN_OR_RETURN(const v1::Batch batch, ParseBatch(bytes));
    image.set_container(batch.container());
    const auto is_newest = [&](const v1::EntityBlock& block, std::size_t row) {
      return decided.insert(IdAt(block, row)).second;
    };
    AppendRows(batch, is_newest, image);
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
