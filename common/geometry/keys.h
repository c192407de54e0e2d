// What a ContainerKey says by itself. Every process works a key out alike, without asking another.
#pragma once

#include <cstdint>

#include "common/ids.h"
#include "tessera/sessions.h"

namespace tessera {

// The top bits of a key. The numbers are stored.
enum class ContainerType : std::uint8_t {
  // A box of the world file, or a cell of its bounded grid. The rest counts them from 0.
  kAuthored = 0,
  // A box that the game or an operator made. The rest is a hash of its name.
  kRuntime = 1,
  // A cell of an unbounded grid. The rest is its coordinates.
  kOpenCell = 2,
  // A box of one instance of a scope. The rest is the scope, the instance and the box.
  kInstance = 3,
  // One of the containers that share out the placeless entities. It has no box.
  kPlaceless = 4,
  // A piece that was cut from another container, its whole. The rest counts them from 1.
  kPart = 5,
  // Where one character is while it is offline. It has no box. The rest is the hash in its id.
  kHome = 6,
};

inline constexpr int kContainerTypeShift = 60;
inline constexpr int kInstanceBits = 48;
inline constexpr int kScopeBoxBits = 4;
inline constexpr std::uint64_t kMaxScopes = 256;
inline constexpr std::uint64_t kMaxBoxesInScope = std::uint64_t{1} << kScopeBoxBits;
inline constexpr std::uint64_t kPlacelessContainers = 16;

constexpr ContainerKey KeyOf(ContainerType type, std::uint64_t rest) {
  return ContainerKey{std::uint64_t{Raw(type)} << kContainerTypeShift | rest};
}

constexpr ContainerType TypeOf(ContainerKey key) {
  return static_cast<ContainerType>(Raw(key) >> kContainerTypeShift);
}

constexpr bool IsHome(ContainerKey key) { return TypeOf(key) == ContainerType::kHome; }

// It is not a place: what it holds is nowhere in the world.
constexpr bool IsBoxless(ContainerKey key) {
  return TypeOf(key) == ContainerType::kPlaceless || IsHome(key);
}

// It has an owner only while some worker wants it. The others always have one.
constexpr bool IsOnDemand(ContainerKey key) {
  const ContainerType type = TypeOf(key);
  return type == ContainerType::kOpenCell || type == ContainerType::kInstance || IsBoxless(key);
}

// An instance is keyed like its first box. What has no box is in a scope of its own.
constexpr ScopeKey ScopeOf(ContainerKey key) {
  if (TypeOf(key) != ContainerType::kInstance && !IsBoxless(key)) return kPublicScope;
  return ScopeKey{Raw(key) & ~(kMaxBoxesInScope - 1)};
}

constexpr ContainerKey PlacelessContainerOf(EntityId id) {
  return KeyOf(ContainerType::kPlaceless, Raw(id) % kPlacelessContainers);
}

constexpr ContainerKey HomeContainerOf(EntityId character) {
  constexpr std::uint64_t kLowBits = internal::kCharacterBit - 1;
  const std::uint64_t high_bits = (Raw(character) & internal::kCharacterHashBits & ~kLowBits) >> 2;
  return KeyOf(ContainerType::kHome, high_bits | (Raw(character) & kLowBits));
}

}  // namespace tessera
