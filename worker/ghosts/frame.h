// The format of Parcel.ghosts. Each frame builds on all those before it on the same link.
//
//   kFrameFormat, the tick, and whether the receiver is to send receipts for this frame
//   list of kinds: name, version, state size. Only the first frame has any
//   list of receipts: a worker, and the tick of its latest frame that asked for one
//   a Step for each moving ghost. The last ghost takes the place of one that is gone, and is next
//   list of new moving ghosts
//   list of still ghosts: an id, and whether a sighting follows or it is gone
//   list of farewells: the worker that an entity has left for, and its last sighting
//
// A list begins with its length.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "worker/ghosts/bytes.h"
#include "worker/sim/sighting.h"

namespace tessera::worker {

inline constexpr std::uint64_t kFrameFormat = 1;

// What one worker mirrors to another weighs at most this. The rest waits for room.
inline constexpr std::size_t kMaxMirrorBytes = std::size_t{64} << 20;
constexpr std::size_t WeightOf(std::size_t state_size) { return 128 + state_size; }

// A whole tick runs between two looks at a ghost, so none is in the cache. Loops over them ask for
// memory this many items before they need it.
inline constexpr std::size_t kPrefetchDistance = 8;

void WriteSighting(const Sighting& sighting, ByteWriter& out);
// `state_sizes` are of the sender's kinds. The result points into the frame.
std::optional<Sighting> ReadSighting(std::span<const std::size_t> state_sizes, ByteReader& in);

// What has become of a moving ghost.
enum class Step : std::uint8_t {
  kMoved,
  // More than its position and state has changed. A whole sighting follows.
  kReplaced,
  kGone,
};

// A copy of an entity that both ends of a link keep alike, so that only what could not be foreseen
// has to be sent. Nothing is rounded.
class Replica {
 public:
  explicit Replica(const Sighting& sighting);
  Replica(Replica&&) = default;
  Replica& operator=(Replica&&) = default;

  const Sighting& sighting() const { return sighting_; }
  std::size_t weight() const { return WeightOf(state_.size()); }

  void WriteStep(const Sighting& next, ByteWriter& out);
  static void WriteGone(ByteWriter& out);
  // It changes only for kMoved.
  Step ReadStep(ByteReader& in);

 private:
  // Of a position's coordinates.
  using Bits = std::array<std::uint64_t, 3>;

  void WriteState(std::span<const std::byte> next, ByteWriter& out);
  void ReadState(ByteReader& in);

  Sighting sighting_;
  // How the bits changed in the last step. At a steady velocity the next step is nearly the same.
  Bits stride_{};
  std::vector<std::byte> state_;
};

}  // namespace tessera::worker
