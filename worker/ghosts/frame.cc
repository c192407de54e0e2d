#include "worker/ghosts/frame.h"

#include <bit>

namespace tessera::worker {
namespace {

constexpr std::uint64_t kAsleep = 1;
constexpr std::uint64_t kRiding = 2;

}  // namespace

void WriteLikeness(const Likeness& likeness, ByteWriter& out) {
  out.Varint(Raw(likeness.container));
  out.Varint(likeness.kind);
  out.Varint((likeness.asleep ? kAsleep : 0) | (likeness.riding ? kRiding : 0));
}

Likeness ReadLikeness(std::span<const PeerKind> kinds, ByteReader& in) {
  Likeness likeness;
  likeness.container = ContainerKey{in.Varint()};
  likeness.kind = in.Varint();
  const std::uint64_t flags = in.Varint();
  likeness.asleep = (flags & kAsleep) != 0;
  likeness.riding = (flags & kRiding) != 0;
  if (likeness.kind >= kinds.size() || IsBoxless(likeness.container) ||
      TypeOf(likeness.container) > ContainerType::kPart) {
    in.Fail();
  }
  return likeness;
}

Sighting ReadEntity(const Likeness& likeness, std::size_t state_size, ByteReader& in) {
  Sighting sighting{likeness};
  sighting.id = EntityId{in.Varint()};
  sighting.hops = in.Varint();
  for (double* coordinate : {&sighting.position.x, &sighting.position.y, &sighting.position.z}) {
    *coordinate = std::bit_cast<double>(in.Fixed(sizeof(double)));
  }
  sighting.state = in.Bytes(state_size);
  if (sighting.id == EntityId{}) in.Fail();
  return sighting;
}

}  // namespace tessera::worker
