// Packs tables into batches.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tessera/v1/entities.pb.h"
#include "worker/sim/contents.h"

namespace tessera::worker {

// Some of a table's rows.
struct Selection {
  const Table* table = nullptr;
  bool all = false;
  std::vector<std::uint32_t> rows;  // Unless `all`.

  std::size_t size() const { return all ? table->size() : rows.size(); }
};

// Whether the receiver is to keep the rows in their order, as for a container that changes owner.
enum class RowOrder : std::uint8_t { kAny, kKept };

v1::Batch ToBatch(const Contents& contents, RowOrder order);

// `head`, with a block added for each selection that is not empty. It is written straight from the
// tables: filling a message first would copy everything twice.
std::string SerialiseBatch(const v1::Batch& head, std::span<const Selection> selections);

}  // namespace tessera::worker
