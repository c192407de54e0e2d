#include "common/geometry/partition.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "common/geometry/keys.h"
#include "common/status.h"

namespace tessera {

v1::Cuts WithoutPart(const v1::Cuts& cuts, ContainerKey part) {
  v1::Cuts left = cuts;
  left.clear_cuts();
  absl::flat_hash_set<std::uint64_t> merged;
  for (const v1::Cut& cut : cuts.cuts()) {
    if (cut.part() == Raw(part) || merged.contains(cut.piece())) {
      merged.insert({cut.piece(), cut.part()});
      left.add_former_parts(cut.part());
    } else {
      *left.add_cuts() = cut;
    }
  }
  return left;
}

v1::Cuts WithoutAnyPart(const v1::Cuts& cuts) {
  return cuts.cuts().empty() ? cuts : WithoutPart(cuts, ContainerKey{cuts.cuts(0).part()});
}

absl::StatusOr<Partition> Partition::Create(const v1::Cuts& cuts, const OrientedBox& whole) {
  if (static_cast<std::size_t>(cuts.cuts_size()) >= kMaxPieces) {
    return absl::ResourceExhaustedError(
        absl::StrCat("a container has at most ", kMaxPieces, " parts"));
  }
  Partition partition(cuts, whole);
  for (const v1::Cut& cut : cuts.cuts()) TESSERA_RETURN_IF_ERROR(partition.Cut(cut));
  return partition;
}

Partition::Partition(v1::Cuts cuts, const OrientedBox& whole)
    : cuts_(std::move(cuts)), whole_(whole) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  pieces_.push_back({this->whole(), Bounds().GrownBy(kEndless), whole});
}

absl::Status Partition::Cut(const v1::Cut& cut) {
  const ContainerKey part{cut.part()};
  const auto piece = std::ranges::find(pieces_, ContainerKey{cut.piece()}, &Piece::container);
  if (piece == pieces_.end() || TypeOf(part) != ContainerType::kPart ||
      part <= pieces_.back().container) {
    return absl::InvalidArgumentError("a cut must make a new part from an earlier piece");
  }
  const Bounds inside = WithinWhole(piece->region);
  const auto axis = static_cast<int>(cut.axis());
  const bool passes_through = cut.axis() < kAxes && cut.offset() > Along(inside.low, axis) &&
                              cut.offset() < Along(inside.high, axis);
  if (!passes_through) return absl::InvalidArgumentError("a cut must pass through its piece");
  Bounds higher = piece->region;
  Along(higher.low, axis) = cut.offset();
  Along(piece->region.high, axis) = cut.offset();
  piece->shape = ShapeOf(piece->region);
  pieces_.push_back({part, higher, ShapeOf(higher)});
  return absl::OkStatus();
}

Bounds Partition::WithinWhole(const Bounds& region) const {
  const Vec3 half = whole_.half_size();
  Bounds inside = region;
  for (int axis = 0; axis < kAxes; ++axis) {
    Along(inside.low, axis) = std::max(Along(region.low, axis), -Along(half, axis));
    Along(inside.high, axis) = std::min(Along(region.high, axis), Along(half, axis));
  }
  return inside;
}

OrientedBox Partition::ShapeOf(const Bounds& region) const {
  const auto [low, high] = WithinWhole(region);
  const Box& whole = whole_.box();
  return OrientedBox({.center = whole.center + Rotate(whole.rotation, (low + high) * 0.5),
                      .size = high - low,
                      .rotation = whole.rotation});
}

const Partition::Piece* Partition::Find(ContainerKey container) const {
  const auto found = std::ranges::lower_bound(pieces_, container, {}, &Piece::container);
  return found != pieces_.end() && found->container == container ? &*found : nullptr;
}

ContainerKey Partition::PieceAt(const Vec3& position) const {
  const Vec3 local = whole_.ToLocal(position);
  std::uint64_t piece = cuts_.whole();
  for (const v1::Cut& cut : cuts_.cuts()) {
    if (cut.piece() == piece && Along(local, static_cast<int>(cut.axis())) >= cut.offset()) {
      piece = cut.part();
    }
  }
  return ContainerKey{piece};
}

}  // namespace tessera
