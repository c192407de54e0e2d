#include "worker/ghosts/frame.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tessera::worker {
namespace {

constexpr std::uint64_t kAsleep = 1;
constexpr std::uint64_t kRiding = 2;

// A step opens with two bytes: four bits for the length of each coordinate's surprise, and these.
constexpr std::size_t kHeaderBytes = 2;
constexpr std::uint64_t kStateChanged = 1 << 12;
constexpr std::uint64_t kReplaced = 1 << 13;
constexpr std::uint64_t kGone = 1 << 14;

// A state goes in blocks of eight words, each as a mask of the words that changed, and then those.
constexpr std::size_t kWordBytes = 4;
constexpr std::size_t kBlockBytes = 8 * kWordBytes;

// Makes numbers near zero small, whatever their sign.
std::uint64_t ZigZag(std::uint64_t value) { return (value << 1) ^ (0 - (value >> 63)); }
std::uint64_t UnZigZag(std::uint64_t value) { return (value >> 1) ^ (0 - (value & 1)); }

std::size_t LengthOf(std::uint64_t value) { return (std::bit_width(value) + 7) / 8; }

// A state's last word may be short.
std::uint32_t WordAt(std::span<const std::byte> state, std::size_t offset) {
  std::uint32_t word = 0;
  if (offset + kWordBytes <= state.size()) {
    std::memcpy(&word, state.data() + offset, kWordBytes);
  } else {
    std::memcpy(&word, state.data() + offset, state.size() - offset);
  }
  return word;
}

void SetWordAt(std::span<std::byte> state, std::size_t offset, std::uint32_t word) {
  if (offset + kWordBytes <= state.size()) {
    std::memcpy(state.data() + offset, &word, kWordBytes);
  } else {
    std::memcpy(state.data() + offset, &word, state.size() - offset);
  }
}

bool CanStep(const Sighting& from, const Sighting& to) {
  return from.hops == to.hops && from.container == to.container && from.kind == to.kind &&
         from.asleep == to.asleep && from.riding == to.riding;
}

}  // namespace

void WriteSighting(const Sighting& sighting, ByteWriter& out) {
  out.Varint(Raw(sighting.id));
  out.Varint(sighting.hops);
  out.Varint(Raw(sighting.container));
  out.Varint(sighting.kind);
  out.Varint((sighting.asleep ? kAsleep : 0) | (sighting.riding ? kRiding : 0));
  out.Bytes(std::as_bytes(std::span(&sighting.position, 1)));
  out.Bytes(sighting.state);
}

std::optional<Sighting> ReadSighting(std::span<const std::size_t> state_sizes, ByteReader& in) {
  Sighting sighting;
  sighting.id = EntityId{in.Varint()};
  sighting.hops = in.Varint();
  sighting.container = ContainerKey{in.Varint()};
  sighting.kind = in.Varint();
  const std::uint64_t flags = in.Varint();
  sighting.asleep = (flags & kAsleep) != 0;
  sighting.riding = (flags & kRiding) != 0;
  for (double* coordinate : {&sighting.position.x, &sighting.position.y, &sighting.position.z}) {
    *coordinate = std::bit_cast<double>(in.Fixed(sizeof(double)));
  }
  if (sighting.id == EntityId{} || sighting.kind >= state_sizes.size() ||
      TypeOf(sighting.container) == ContainerType::kPlaceless ||
      TypeOf(sighting.container) > ContainerType::kPart) {
    in.Fail();
    return std::nullopt;
  }
  sighting.state = in.Bytes(state_sizes[sighting.kind]);
  return in.ok() ? std::optional(sighting) : std::nullopt;
}

Replica::Replica(const Sighting& sighting)
    : sighting_(sighting), state_(sighting.state.begin(), sighting.state.end()) {
  sighting_.state = state_;
}

void Replica::WriteGone(ByteWriter& out) { out.Fixed(kGone, kHeaderBytes); }

void Replica::WriteStep(const Sighting& next, ByteWriter& out) {
  if (!CanStep(sighting_, next)) {
    out.Fixed(kReplaced, kHeaderBytes);
    WriteSighting(next, out);
    *this = Replica(next);
    return;
  }
  const bool state_changed = std::memcmp(state_.data(), next.state.data(), state_.size()) != 0;
  std::uint64_t header = state_changed ? kStateChanged : 0;
  const auto from = std::bit_cast<Bits>(sighting_.position);
  const auto to = std::bit_cast<Bits>(next.position);
  Bits surprises;
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    const std::uint64_t stride = to[axis] - from[axis];
    surprises[axis] = ZigZag(stride - stride_[axis]);
    stride_[axis] = stride;
    header |= LengthOf(surprises[axis]) << 4 * axis;
  }
  sighting_.position = next.position;
  out.Fixed(header, kHeaderBytes);
  for (const std::uint64_t surprise : surprises) out.Fixed(surprise, LengthOf(surprise));
  if (state_changed) WriteState(next.state, out);
}

Step Replica::ReadStep(ByteReader& in) {
  const std::uint64_t header = in.Fixed(kHeaderBytes);
  if ((header & kGone) != 0) return Step::kGone;
  if ((header & kReplaced) != 0) return Step::kReplaced;
  auto bits = std::bit_cast<Bits>(sighting_.position);
  for (std::size_t axis = 0; axis < bits.size(); ++axis) {
    stride_[axis] += UnZigZag(in.Fixed(header >> 4 * axis & 0xf));
    bits[axis] += stride_[axis];
  }
  sighting_.position = std::bit_cast<Vec3>(bits);
  if ((header & kStateChanged) != 0) ReadState(in);
  return Step::kMoved;
}

void Replica::WriteState(std::span<const std::byte> next, ByteWriter& out) {
  for (std::size_t block = 0; block < next.size(); block += kBlockBytes) {
    const std::size_t end = std::min(block + kBlockBytes, next.size());
    unsigned mask = 0;
    for (std::size_t offset = block; offset < end; offset += kWordBytes) {
      const unsigned changed = WordAt(next, offset) != WordAt(state_, offset) ? 1 : 0;
      mask |= changed << (offset - block) / kWordBytes;
    }
    out.Fixed(mask, 1);
    for (; mask != 0; mask &= mask - 1) {
      const std::size_t offset = block + kWordBytes * std::countr_zero(mask);
      const std::uint32_t word = WordAt(next, offset);
      out.Fixed(word, kWordBytes);
      SetWordAt(state_, offset, word);
    }
  }
}

void Replica::ReadState(ByteReader& in) {
  for (std::size_t block = 0; block < state_.size(); block += kBlockBytes) {
    for (std::uint64_t mask = in.Fixed(1); mask != 0; mask &= mask - 1) {
      const std::size_t offset = block + kWordBytes * std::countr_zero(mask);
      if (offset >= state_.size()) return in.Fail();
      SetWordAt(state_, offset, static_cast<std::uint32_t>(in.Fixed(kWordBytes)));
    }
  }
}

}  // namespace tessera::worker
