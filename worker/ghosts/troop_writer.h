// Writes the moving ghosts of each frame, as changes to those of the last.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "worker/ghosts/troops.h"

namespace tessera::worker {

using BytesByContainer = absl::flat_hash_map<ContainerKey, std::uint64_t>;

class TroopWriter {
 public:
  // For the next Write, until which the table must not change. An entity that is not offered is
  // gone, and a second offer changes nothing. It is quickest if tables and rows come in order.
  void Offer(const Table& table, std::uint32_t row) {
    if (offers_.empty() || offers_.back().table != &table) BeginOffer(table);
    offered_rows_.push_back(row);
    ++offers_.back().size;
  }

  // Whether there is nothing to say.
  bool empty() const { return offers_.empty() && last_.troops.all().empty(); }
  // Leaves out the new ghosts that would take the weight beyond `max_weight`, and returns whether
  // there were none.
  bool Write(std::size_t max_weight, ByteWriter& out);

  // Of the last frame.
  const Troops& troops() const { return last_.troops; }
  // Adds what has been sent since the last call.
  void TakeBytes(BytesByContainer& bytes);

 private:
  // Names a table from one tick to the next, in the order in which a worker keeps them.
  struct Source {
    ContainerKey container;
    FloorKey floor;
    TableKey table;

    friend auto operator<=>(const Source&, const Source&) = default;
  };

  struct Offered {
    Source source;
    const Table* table;
    // In `offered_rows_`.
    std::size_t first;
    std::size_t size;
  };

  struct Frame {
    struct Tally {
      Source source;
      std::uint64_t bytes;
    };
    struct Original {
      std::uint32_t row;
      Hops hops;
    };

    Troops troops;
    // By troop.
    std::vector<Tally> tallies;
    // By ghost.
    std::vector<Original> originals;
  };

  // An offered row, and its place in the last frame's troop.
  struct Member {
    static constexpr std::uint32_t kNew = ~std::uint32_t{0};

    std::uint32_t row;
    std::uint32_t origin = kNew;
  };

  void BeginOffer(const Table& table);
  void PrefetchRows(const Offered& offer) const;
  // Makes `members_` of the first offers, which are of one table. Returns the rest.
  std::span<const Offered> Muster(std::span<const Offered> offers);
  void MatchMembers(const Table& table, const Troop& last);
  bool AdmitNewMembers(std::size_t state_size, std::size_t& room);
  void WriteMembers(const Table& table, const Troop& last, ByteWriter& out);

  Frame last_;
  Frame next_;
  std::vector<Offered> offers_;
  std::vector<std::uint32_t> offered_rows_;
  // Of the troops that are gone.
  BytesByContainer bytes_;

  // Of one troop, and kept for their memory.
  std::vector<Member> members_;
  std::size_t new_member_count_ = 0;
  absl::flat_hash_map<EntityId, std::uint32_t> unmatched_;
};

}  // namespace tessera::worker
