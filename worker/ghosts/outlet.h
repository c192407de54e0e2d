// What this worker mirrors to one peer, and the frames that keep the peer up to date.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "worker/ghosts/troop_writer.h"

namespace tessera::worker {

class Outlet {
 public:
  // What a still entity looks like now, or nothing if this peer is not to see it.
  using StillFinder = absl::FunctionRef<std::optional<Sighting>(EntityId)>;

  // A peer that has still ghosts gets a frame at least every `heartbeat_ticks`.
  Outlet(std::span<const internal::KindDeclaration> kinds, std::uint64_t heartbeat_ticks)
      : kinds_(kinds), heartbeat_ticks_(heartbeat_ticks) {}

  // These are for the next Compose. See TroopWriter::Offer.
  void Offer(const Table& table, std::uint32_t row) { moving_.Offer(table, row); }
  void BidFarewell(const Sighting& sighting, WorkerId heir);
  void AskForReceipts() { asks_for_receipts_ = true; }

  // These wait for as long as they have to, and take no more room by waiting.
  void UpdateStill(EntityId id) { stills_due_.insert(id); }
  void RemoveStill(EntityId id);
  void AddReceipt(WorkerId from, Tick tick) { receipts_[from] = tick; }

  // Empty if there is nothing to say. Good until the next call.
  std::string_view Compose(Tick tick, StillFinder find_still);

  // How many sightings and steps there have been in all frames.
  std::uint64_t updates() const { return updates_; }
  // Whether anything has ever had to wait for room.
  bool has_overflowed() const { return has_overflowed_; }
  // Adds what has been sent since the last call.
  void TakeBytes(BytesByContainer& bytes);

 private:
  bool HasNews(Tick tick) const;
  bool HasRoomFor(const Sighting& sighting);
  void WriteKinds();
  void WriteStills(StillFinder find_still);
  void WriteWhole(const Sighting& sighting, ByteWriter& out);
  void WriteList(std::size_t count, ByteWriter& items);

  const std::span<const internal::KindDeclaration> kinds_;
  const std::uint64_t heartbeat_ticks_;

  // What the peer has.
  TroopWriter moving_;
  absl::flat_hash_map<EntityId, std::size_t> still_weights_;
  std::size_t still_weight_ = 0;
  std::optional<Tick> last_frame_;

  absl::btree_set<EntityId> stills_due_;
  absl::btree_map<WorkerId, Tick> receipts_;
  ByteWriter farewells_;
  std::size_t farewell_count_ = 0;
  bool asks_for_receipts_ = false;

  ByteWriter frame_;
  ByteWriter items_;
  std::uint64_t updates_ = 0;
  bool has_overflowed_ = false;
  BytesByContainer bytes_;
};

}  // namespace tessera::worker
