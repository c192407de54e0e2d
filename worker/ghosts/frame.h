// The format of Parcel.ghosts. Each frame builds on all those before it on the same link.
//
//   kFrameFormat, the tick, and whether the receiver is to send receipts for this frame
//   list of kinds: name, version, state size. Only the first frame has any
//   list of receipts: a worker, and the tick of its latest frame that asked for one
//   the troops of moving ghosts, and then zero. A ghost that is in none is gone. Each troop has
//     its size
//     how many troops on in the last frame it is, or zero and its likeness if it is new
//     for each ghost a step (see steps.h), or the whole entity
//   list of still ghosts: an id, and whether a sighting follows or it is gone
//   list of farewells: the worker that an entity has left for, and its last sighting
//
// A list begins with its length. A sighting is a likeness and an entity.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "worker/ghosts/bytes.h"
#include "worker/sim/sighting.h"

namespace tessera::worker {

inline constexpr std::uint64_t kFrameFormat = 2;

// What one worker mirrors to another weighs at most this. The rest waits for room.
inline constexpr std::size_t kMaxMirrorBytes = std::size_t{64} << 20;
constexpr std::size_t WeightOf(std::size_t state_size) { return 128 + state_size; }

// One of the sender's kinds.
struct PeerKind {
  std::size_t state_size = 0;
  // The same kind in this build of the game, or nothing if this build cannot read it.
  std::optional<std::size_t> slot;
};

void WriteLikeness(const Likeness& likeness, ByteWriter& out);
// What a sighting has besides its likeness.
inline void WriteEntity(const Sighting& sighting, ByteCursor& out) {
  out.Varint(Raw(sighting.id));
  out.Varint(sighting.hops);
  out.Exact(sighting.position);
  out.Bytes(sighting.state);
}
constexpr std::size_t MostEntityBytes(std::size_t state_size) {
  return 2 * kMostVarintBytes + sizeof(Vec3) + state_size;
}

// A result means nothing if the read fails. Its kind is a number of the sender's, and its state
// points into the frame.
Likeness ReadLikeness(std::span<const PeerKind> kinds, ByteReader& in);
Sighting ReadEntity(const Likeness& likeness, std::size_t state_size, ByteReader& in);

}  // namespace tessera::worker
