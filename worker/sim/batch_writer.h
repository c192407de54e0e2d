// Serialises a Batch straight from tables. Filling a message first would copy everything twice.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tessera/v1/entities.pb.h"
#include "worker/sim/table.h"

namespace tessera::worker {

// Some of a table's rows.
struct Selection {
  const Table* table = nullptr;
  bool all = false;
  std::vector<std::uint32_t> rows;  // Unless `all`.

  std::size_t size() const { return all ? table->size() : rows.size(); }
};

// `head`, with a block added for each selection that is not empty.
std::string SerialiseBatch(const v1::Batch& head, std::span<const Selection> selections);

}  // namespace tessera::worker
