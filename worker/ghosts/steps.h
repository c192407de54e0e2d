// How a moving ghost's change from one frame to the next is written. Nothing is rounded.
//
// A step opens with a header of two bytes: four bits for the length of each coordinate's surprise,
// and flags. It is all inline, since it runs for each ghost in each tick.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "tessera/vec3.h"
#include "worker/ghosts/bytes.h"

namespace tessera::worker {

// A position as the bits of its coordinates, and how those changed in the last step. At a steady
// velocity the next step is nearly the same, and only the surprise has to be sent.
using Bits = std::array<std::uint64_t, 3>;

namespace step {

inline constexpr std::size_t kHeaderBytes = 2;
inline constexpr std::uint64_t kStateChanged = 1 << 12;
// In place of a step: the ghost is new to its troop, and follows whole.
inline constexpr std::uint64_t kNew = 1 << 13;
// Before a step: its ghost is not the next of the last frame, and the distance to it follows.
inline constexpr std::uint64_t kJump = 1 << 14;

// A state goes in blocks of eight words, each as a mask of the words that changed, and then those.
inline constexpr std::size_t kWordBytes = 4;
inline constexpr std::size_t kBlockBytes = 8 * kWordBytes;

constexpr std::size_t MostBytes(std::size_t state_size) {
  return kHeaderBytes + kMostVarintBytes + sizeof(Bits) +
         (state_size / kBlockBytes + 1) * (1 + kBlockBytes);
}

// A state's last word may be short.
inline std::uint32_t WordAt(std::span<const std::byte> state, std::size_t offset) {
  std::uint32_t word = 0;
  if (offset + kWordBytes <= state.size()) [[likely]] {
    std::memcpy(&word, state.data() + offset, kWordBytes);
    return word;
  }
  for (std::size_t index = state.size(); index-- > offset;) {
    word = word << 8 | std::to_integer<std::uint32_t>(state[index]);
  }
  return word;
}

inline void SetWordAt(std::span<std::byte> state, std::size_t offset, std::uint32_t word) {
  if (offset + kWordBytes <= state.size()) [[likely]] {
    std::memcpy(state.data() + offset, &word, kWordBytes);
    return;
  }
  for (; offset < state.size(); ++offset, word >>= 8) state[offset] = static_cast<std::byte>(word);
}

// Returns the header's bits for it.
inline std::uint64_t WriteMove(const Vec3& from, const Bits& last_stride, const Vec3& to,
                               Bits& stride, ByteCursor& out) {
  const auto write = [&](std::size_t axis, double Vec3::* coordinate) -> std::uint64_t {
    stride[axis] = std::bit_cast<std::uint64_t>(to.*coordinate) -
                   std::bit_cast<std::uint64_t>(from.*coordinate);
    const std::uint64_t surprise = ZigZag(stride[axis] - last_stride[axis]);
    // The same as rounding its width up to bytes, but with no branch for zero.
    const std::size_t length = (std::bit_width(surprise | 1) + 6 + (surprise != 0 ? 1 : 0)) / 8;
    out.Fixed(surprise, length);
    return length << 4 * axis;
  };
  std::uint64_t header = write(0, &Vec3::x);
  header |= write(1, &Vec3::y);
  return header | write(2, &Vec3::z);
}

inline void ReadMove(std::uint64_t header, const Vec3& from, const Bits& last_stride, Vec3& to,
                     Bits& stride, ByteReader& in) {
  const auto read = [&](std::size_t axis, double Vec3::* coordinate) {
    stride[axis] = last_stride[axis] + UnZigZag(in.Fixed(header >> 4 * axis & 0xf));
    to.*coordinate =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(from.*coordinate) + stride[axis]);
  };
  read(0, &Vec3::x);
  read(1, &Vec3::y);
  read(2, &Vec3::z);
}

// Returns the header's bit for it, and writes nothing if there is no change.
inline std::uint64_t WriteState(std::span<const std::byte> from, std::span<const std::byte> to,
                                ByteCursor& out) {
  const ByteCursor start = out;
  unsigned all_masks = 0;
  for (std::size_t block = 0; block < to.size(); block += kBlockBytes) {
    const std::size_t end = std::min(block + kBlockBytes, to.size());
    ByteCursor mask_out = out.Skip(1);
    unsigned mask = 0;
    for (std::size_t offset = block, bit = 1; offset < end; offset += kWordBytes, bit *= 2) {
      const std::uint32_t word = WordAt(to, offset);
      if (word == WordAt(from, offset)) continue;
      mask |= bit;
      out.Exact(word);
    }
    mask_out.Exact(static_cast<std::uint8_t>(mask));
    all_masks |= mask;
  }
  if (all_masks != 0) return kStateChanged;
  out = start;
  return 0;
}

// `state` is as it was in the last frame.
inline void ReadState(std::uint64_t header, std::span<std::byte> state, ByteReader& in) {
  if ((header & kStateChanged) == 0) return;
  for (std::size_t block = 0; block < state.size(); block += kBlockBytes) {
    for (std::uint64_t mask = in.Fixed(1); mask != 0; mask &= mask - 1) {
      const std::size_t offset = block + kWordBytes * std::countr_zero(mask);
      if (offset >= state.size()) return in.Fail();
      SetWordAt(state, offset, static_cast<std::uint32_t>(in.Fixed(kWordBytes)));
    }
  }
}

}  // namespace step
}  // namespace tessera::worker
