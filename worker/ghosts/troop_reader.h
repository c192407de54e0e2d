// Reads the moving ghosts of one peer's frames, and keeps the gallery up to date with them.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "worker/ghosts/gallery.h"
#include "worker/ghosts/troops.h"

namespace tessera::worker {

class TroopReader {
 public:
  TroopReader(WorkerId peer, Gallery& gallery) : peer_(peer), gallery_(gallery) {}

  // Fails the read if they would weigh more than `max_weight`.
  void Read(std::span<const PeerKind> kinds, std::size_t max_weight, ByteReader& in);
  std::size_t weight() const { return last_.troops.weight(); }

  // Appends those that are to be seen. Good until the next Read.
  void ListSeen(std::span<const PeerKind> kinds, std::vector<GhostColumns>& seen);

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const std::unique_ptr<Ghost>& ghost : last_.ghosts) visit(*ghost);
  }

 private:
  struct Frame {
    Troops troops;
    // In the order of the columns.
    std::vector<std::unique_ptr<Ghost>> ghosts;
  };

  void UpdateGallery();
  void ReadMembers(const PeerKind& kind, const Troop& last, const Troop& troop, ByteReader& frame);
  void ReadNewMember(const PeerKind& kind, const Troop& troop, std::size_t index, ByteReader& in);

  const WorkerId peer_;
  Gallery& gallery_;
  Frame last_;
  Frame next_;
  // Of the frame that is being read.
  std::vector<Ghost*> arrivals_;
};

}  // namespace tessera::worker
