// The pieces that one container has been cut into.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/geometry/oriented_box.h"
#include "common/ids.h"
#include "tessera/v1/world.pb.h"

namespace tessera {

// Of one whole, counting the piece that keeps its key.
inline constexpr std::size_t kMaxPieces = 64;
// Wholes that have cuts or former parts.
inline constexpr std::size_t kMaxPartitions = 1024;

inline constexpr int kAxes = 3;

// Axis 0 is x, 1 is y and 2 is z.
inline double& Along(Vec3& vector, int axis) {
  if (axis == 0) return vector.x;
  return axis == 1 ? vector.y : vector.z;
}
inline double Along(const Vec3& vector, int axis) {
  Vec3 copy = vector;
  return Along(copy, axis);
}

// The cuts that are left when the one that made `part` is undone, with all that were made on either
// side of it since. The parts that go are added to the former parts.
v1::Cuts WithoutPart(const v1::Cuts& cuts, ContainerKey part);
v1::Cuts WithoutAnyPart(const v1::Cuts& cuts);

class Partition {
 public:
  struct Piece {
    ContainerKey container;
    // In the whole's frame. It has no end where it has no cut, so every position is in some piece.
    Bounds region;
    OrientedBox shape;
  };

  // Fails unless each cut passes through the inside of an earlier piece, and makes a new part.
  static absl::StatusOr<Partition> Create(const v1::Cuts& cuts, const OrientedBox& whole);

  const v1::Cuts& cuts() const { return cuts_; }
  ContainerKey whole() const { return ContainerKey{cuts_.whole()}; }
  // The whole's key comes first, and the parts follow in ascending order.
  std::span<const Piece> pieces() const { return pieces_; }
  // Null for a former part.
  const Piece* Find(ContainerKey container) const;

  // A position on a cut belongs to the higher side.
  ContainerKey PieceAt(const Vec3& position) const;
  // Whether the position is past the piece's cuts by more than `margin`. False if it is not finite.
  bool HasLeft(const Piece& piece, const Vec3& position, double margin) const {
    const Vec3 local = whole_.ToLocal(position);
    const auto& [low, high] = piece.region;
    const bool outside = local.x < low.x - margin || local.x > high.x + margin ||
                         local.y < low.y - margin || local.y > high.y + margin ||
                         local.z < low.z - margin || local.z > high.z + margin;
    return outside && IsFinite(position);
  }

 private:
  Partition(v1::Cuts cuts, const OrientedBox& whole);

  absl::Status Cut(const v1::Cut& cut);
  Bounds WithinWhole(const Bounds& region) const;
  OrientedBox ShapeOf(const Bounds& region) const;

  v1::Cuts cuts_;
  OrientedBox whole_;
  std::vector<Piece> pieces_;
};

}  // namespace tessera
