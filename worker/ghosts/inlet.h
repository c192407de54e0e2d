// What one peer mirrors to this worker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "worker/ghosts/farewells.h"
#include "worker/ghosts/troop_reader.h"

namespace tessera::worker {

class Inlet {
 public:
  Inlet(WorkerId peer, const Layouts& layouts, Gallery& gallery, Farewells& farewells)
      : peer_(peer),
        layouts_(layouts),
        gallery_(gallery),
        farewells_(farewells),
        moving_(peer, gallery) {}
  ~Inlet() { SetPresent(false); }

  Inlet(const Inlet&) = delete;
  Inlet& operator=(const Inlet&) = delete;

  // Returns the frame's tick, if it asks for receipts. Later frames build on this one, so if it is
  // malformed, the peer's ghosts are dropped for good.
  std::optional<Tick> Read(std::string_view frame);
  bool is_broken() const { return broken_; }

  // As each tick begins. The ghosts are withdrawn after so many without a frame, until the next.
  void CountSilence(std::uint64_t patience_ticks);

  // Appends the moving ones that are to be seen. Good until the next Read.
  void ListSeen(std::vector<GhostColumns>& seen) {
    if (present_) moving_.ListSeen(kinds_, seen);
  }

 private:
  void SetPresent(bool present);
  void ReadKind(ByteReader& in);
  void ReadStill(ByteReader& in);
  void ReadFarewell(Tick tick, ByteReader& in);
  // Null if the read fails.
  std::unique_ptr<Ghost> ReadGhost(Ghost::Role role, WorkerId worker, ByteReader& in) const;

  const WorkerId peer_;
  const Layouts& layouts_;
  Gallery& gallery_;
  Farewells& farewells_;

  // By the peer's numbers for its kinds.
  std::vector<PeerKind> kinds_;

  TroopReader moving_;
  absl::btree_map<EntityId, std::unique_ptr<Ghost>> still_;
  std::size_t still_weight_ = 0;
  // Whether its ghosts are in the gallery.
  bool present_ = true;
  bool broken_ = false;
  std::uint64_t silent_ticks_ = 0;
};

}  // namespace tessera::worker
