// All the entities in, or bound for, one container.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "absl/container/btree_map.h"
#include "common/ids.h"
#include "tessera/v1/entities.pb.h"
#include "worker/sim/layouts.h"
#include "worker/sim/table.h"

namespace tessera::worker {

class Contents {
 public:
  explicit Contents(Layouts& layouts) : layouts_(&layouts) {}

  // By layout slot. Tables are made on demand, so there can be fewer than there are layouts.
  std::span<Table> tables() { return tables_; }
  std::span<const Table> tables() const { return tables_; }
  // May move the other tables.
  Table& TableAt(std::size_t slot);

  std::size_t entity_count() const;
  std::size_t dormant_count() const;
  // What the entities take in a batch.
  std::size_t bytes() const;

  // Adds a block's entities, migrated or dormant if need be. Returns whether any is now in
  // another form than the block's.
  bool Add(const v1::EntityBlock& block);
  void Add(const Contents& other);

  // See Table.
  void SortArrivals() {
    for (Table& table : tables_) table.SortArrivals();
  }
  void SettleArrivals() {
    for (Table& table : tables_) table.SettleArrivals();
  }

  v1::Batch ToBatch(ContainerKey container) const;

 private:
  bool Migrate(const v1::EntityBlock& block, const Layout& layout);

  Layouts* layouts_;
  std::vector<Table> tables_;
};

using ContentsByContainer = absl::btree_map<ContainerKey, Contents>;

}  // namespace tessera::worker
