// Reads and builds the packed columns of an EntityBlock.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/ids.h"
#include "tessera/pose.h"
#include "tessera/v1/entities.pb.h"

namespace tessera {

static_assert(std::endian::native == std::endian::little, "Columns are copied as they lie.");

// How often an entity has changed worker.
using Hops = std::uint64_t;

// The kind of the entity that marks an on-demand container as created, and whose state is one byte.
// No game's kind can have this name.
inline constexpr char kCreationMarkKind[] = "tessera.created";

// Whether every block's columns agree in length. The functions below rely on it, so check each
// batch that comes from another process or from the store.
absl::Status Validate(const v1::Batch& batch);

inline std::size_t RowCount(const v1::EntityBlock& block) {
  return block.ids().size() / sizeof(EntityId);
}

std::size_t EntityCount(const v1::Batch& batch);

template <typename T>
T ColumnAt(const std::string& column, std::size_t row) {
  T value;
  std::memcpy(&value, column.data() + row * sizeof(T), sizeof(T));
  return value;
}

inline EntityId IdAt(const v1::EntityBlock& block, std::size_t row) {
  return ColumnAt<EntityId>(block.ids(), row);
}

inline Hops HopsAt(const v1::EntityBlock& block, std::size_t row) {
  return ColumnAt<Hops>(block.hops(), row);
}

// In the block's frame.
inline Vec3 PositionAt(const v1::EntityBlock& block, std::size_t row) {
  return ColumnAt<Vec3>(block.positions(), row);
}

// The world's own frame, unless the block's entities ride in a carried container.
Pose FrameOf(const v1::EntityBlock& block);

inline Vec3 WorldPositionAt(const v1::EntityBlock& block, std::size_t row) {
  return block.has_ride() ? FrameOf(block).ToWorld(PositionAt(block, row)) : PositionAt(block, row);
}

// A serialised v1::Traits, which for most entities is empty.
std::string_view TraitsAt(const v1::EntityBlock& block, std::size_t row);
// Gives the last of a block's `rows` entities its traits. Once one has any, call it for each.
void AppendTraits(std::string_view traits, std::size_t rows, v1::EntityBlock& block);

// Whether the two hold the same kind in the same form.
bool HaveSameKind(const v1::EntityBlock& a, const v1::EntityBlock& b);

// Copies one entity to the block of its kind, presence and ride in `batch`, which is added if need
// be.
void AppendRow(const v1::EntityBlock& from, std::size_t row, v1::Batch& batch);

// The same for each entity of `from` that `is_wanted`, in less time.
using RowFilter = absl::FunctionRef<bool(const v1::EntityBlock& block, std::size_t row)>;
void AppendRows(const v1::Batch& from, RowFilter is_wanted, v1::Batch& batch);

// Calls `visit(block, row)` for each entity.
template <typename Visitor>
void ForEachRow(const v1::Batch& batch, Visitor visit) {
  for (const v1::EntityBlock& block : batch.blocks()) {
    for (std::size_t row = 0; row < RowCount(block); ++row) visit(block, row);
  }
}

// The entities that a saved image holds: a serialised whole batch, then its deltas.
absl::StatusOr<v1::Batch> FoldImage(std::span<const std::string> batches);

// Adds one to every entity's hops.
void CountHop(v1::Batch& batch);

}  // namespace tessera
