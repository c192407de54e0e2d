// What the writer and the reader of a view section agree on. See docs/client-protocol-views.md.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "tessera/ids.h"
#include "tessera/internal/motion.h"

namespace tessera::client {

enum class ViewItem : std::uint8_t {
  kSnapshot = 0,
  kReplay = 1,
  kClose = 2,
  kCloseAll = 3,
  kWorkers = 4,
  kFirstPart = 5,
  kNextPart = 6,
  // Plus a region's handle.
  kChanges = 8,
};

enum class ViewChange : std::uint8_t {
  kGroundMotion = 0,
  kEnter = 1,
  kFields = 2,
  kMoved = 3,
  kGone = 4,
  kMotion = 5,
  kEvent = 6,
  kAttitude = 7,
  kOwner = 8,
};

// The order of each number's code. See BitWriter::Number.
inline constexpr int kChangeOrder = 0;
inline constexpr int kSlotOrder = 4;
inline constexpr int kSmallOrder = 1;
inline constexpr int kAgeOrder = 0;
inline constexpr int kIdCountOrder = 12;
inline constexpr int kPositionOrder = 10;
inline constexpr int kVelocityOrder = 8;
inline constexpr int kCorrectionOrder = 3;
inline constexpr int kAccelerationOrder = 7;
inline constexpr int kCoarseAccelerationOrder = 4;
inline constexpr int kYawBits = 8;
// An id goes as three numbers: its top 16 bits, and then twice this many.
inline constexpr int kIdPartBits = 24;

inline constexpr std::size_t kMaxHandles = 4096;
inline constexpr std::size_t kMaxSlots = 16'384;
inline constexpr std::size_t kMaxPartedBytes = std::size_t{64} << 20;
inline constexpr std::uint64_t kMaxViewTick = std::uint64_t{1} << 50;

inline bool IsRotation(const internal::Attitude& attitude) {
  double length_squared = 0;
  for (const double part : attitude) length_squared += part * part;
  return std::abs(length_squared - 1) < 0.001;
}

// All that a client knows of an entity.
struct Replica {
  internal::Motion motion;
  EntityId id{};
  // 0 on the ground.
  EntityId carrier{};
  // The number of its worker.
  std::uint64_t owner = 0;
  std::uint32_t kind = 0;
  std::optional<internal::Attitude> attitude;
  std::string record;
};

}  // namespace tessera::client
