// All the entities in, or bound for, one leased container, riders included.
#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "common/ids.h"
#include "tessera/v1/entities.pb.h"
#include "worker/sim/floor.h"

namespace tessera::worker {

class Contents {
 public:
  // Its entities are listed in `directory`, unless that is null.
  Contents(ContainerKey container, Layouts& layouts, Directory* directory)
      : container_(container), layouts_(layouts), directory_(directory), ground_(*this, {}) {}

  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;

  ContainerKey container() const { return container_; }
  Layouts& layouts() const { return layouts_; }
  Directory* directory() const { return directory_; }

  Floor& ground() { return ground_; }
  const Floor& ground() const { return ground_; }
  std::map<FloorKey, Floor>& carried() { return carried_; }
  const std::map<FloorKey, Floor>& carried() const { return carried_; }
  // A floor that has to be made gets `frame`.
  Floor& FloorAt(const FloorKey& key, const Pose& frame);

  // Calls `visit(Table&)` for each, the ground's first.
  template <typename Visit>
  void ForEachTable(Visit visit) const {
    for (const auto& table : ground_.tables()) visit(*table);
    for (const auto& [key, floor] : carried_) {
      for (const auto& table : floor.tables()) visit(*table);
    }
  }

  // Of every presence.
  std::size_t row_count() const;
  // What the entities take in a batch.
  std::size_t bytes() const;
  // The part of that which is the weight of their mailboxes.
  std::size_t mail_bytes() const { return mail_bytes_; }
  // For whoever changes those sums.
  void CountMail(std::ptrdiff_t bytes);
  void CountOtherTraits(std::ptrdiff_t bytes) { other_traits_bytes_ += bytes; }

  // Adds a block's entities, migrated or dormant if need be. Returns whether any is now in
  // another form than the block's.
  bool Add(const v1::EntityBlock& block);

  // See Table.
  void SortArrivals() {
    ForEachTable([](Table& table) { table.SortArrivals(); });
  }
  void SettleArrivals() {
    ForEachTable([](Table& table) { table.SettleArrivals(); });
  }

  // The entities that a save holds and that have left their tables since; never more than were
  // saved. One that has only changed table is saved again as new.
  void NoteRemoved(EntityId id) { removed_.push_back(id); }
  std::vector<EntityId> TakeRemoved() { return std::exchange(removed_, {}); }

 private:
  void AddRow(const v1::EntityBlock& block, std::size_t row, const Layout& layout,
              const void* state, Floor& floor);
  bool Migrate(const v1::EntityBlock& block, const Layout& layout, Floor& floor);

  const ContainerKey container_;
  Layouts& layouts_;
  Directory* const directory_;
  std::size_t mail_bytes_ = 0;
  std::size_t other_traits_bytes_ = 0;
  Floor ground_;
  std::map<FloorKey, Floor> carried_;
  std::vector<EntityId> removed_;
};

}  // namespace tessera::worker
