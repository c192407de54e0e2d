// Reads and builds the packed columns of an EntityBlock.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "common/ids.h"
#include "tessera/v1/entities.pb.h"
#include "tessera/vec3.h"

namespace tessera {

static_assert(std::endian::native == std::endian::little, "Columns are copied as they lie.");

// How often an entity has changed worker.
using Hops = std::uint64_t;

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

inline Vec3 PositionAt(const v1::EntityBlock& block, std::size_t row) {
  return ColumnAt<Vec3>(block.positions(), row);
}

// Copies one entity to the block of its kind in `batch`, which is added if need be.
void AppendRow(const v1::EntityBlock& from, std::size_t row, v1::Batch& batch);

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
