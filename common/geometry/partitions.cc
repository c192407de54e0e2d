#include "common/geometry/partitions.h"

#include <algorithm>
#include <utility>

namespace tessera {
namespace {

std::vector<ContainerKey> KeysOf(const v1::Cuts& cuts) {
  std::vector<ContainerKey> keys = {ContainerKey{cuts.whole()}};
  for (const v1::Cut& cut : cuts.cuts()) keys.push_back(ContainerKey{cut.part()});
  for (const std::uint64_t part : cuts.former_parts()) keys.push_back(ContainerKey{part});
  return keys;
}

bool Overlap(const Bounds& a, const Bounds& b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y &&
         a.low.z <= b.high.z && b.low.z <= a.high.z;
}

}  // namespace

std::vector<ContainerKey> Partitions::Wholes() const {
  std::vector<ContainerKey> wholes;
  for (const auto& [key, partition] : by_key_) {
    if (key == partition->whole()) wholes.push_back(key);
  }
  std::ranges::sort(wholes);
  return wholes;
}

void Partitions::Put(Partition partition) {
  if (const Partition* old = Find(partition.whole())) {
    for (const ContainerKey key : KeysOf(old->cuts())) by_key_.erase(key);
    --wholes_;
  }
  const std::vector<ContainerKey> keys = KeysOf(partition.cuts());
  if (keys.size() == 1) return;
  const auto shared = std::make_shared<const Partition>(std::move(partition));
  for (const ContainerKey key : keys) by_key_[key] = shared;
  ++wholes_;
}

ContainerKey Partitions::Refine(ContainerKey whole, const Vec3& position) const {
  const Partition* partition = Find(whole);
  return partition == nullptr ? whole : partition->PieceAt(WithinReach(position));
}

void Partitions::Refine(const Bounds& bounds, std::size_t first,
                        std::vector<ContainerKey>& found) const {
  const std::size_t wholes_end = found.size();
  for (std::size_t index = first; index < wholes_end; ++index) {
    const Partition* partition = Find(found[index]);
    if (partition == nullptr) continue;
    for (const Partition::Piece& piece : partition->pieces().subspan(1)) {
      if (Overlap(piece.shape.WorldBounds(), bounds)) found.push_back(piece.container);
    }
  }
  const auto is_far = [&](ContainerKey container) {
    const Partition* partition = Find(container);
    return partition != nullptr &&
           !Overlap(partition->Find(container)->shape.WorldBounds(), bounds);
  };
  const auto begin = found.begin() + static_cast<std::ptrdiff_t>(first);
  found.erase(std::remove_if(begin, found.end(), is_far), found.end());
  std::ranges::sort(std::span(found).subspan(first));
}

std::vector<ContainerKey> Partitions::NeighboursOf(const Space& space,
                                                   ContainerKey container) const {
  const Partition* own = Find(container);
  std::vector<ContainerKey> wholes = space.NeighboursOf(own != nullptr ? own->whole() : container);
  if (own != nullptr) wholes.push_back(own->whole());
  const OrientedBox shape = own != nullptr ? own->Find(container)->shape : space.ShapeOf(container);
  std::vector<ContainerKey> found;
  for (const ContainerKey whole : wholes) {
    if (const Partition* partition = Find(whole)) {
      for (const Partition::Piece& piece : partition->pieces()) {
        if (piece.container != container && shape.Touches(piece.shape)) {
          found.push_back(piece.container);
        }
      }
    } else if (own == nullptr || shape.Touches(space.ShapeOf(whole))) {
      found.push_back(whole);
    }
  }
  std::ranges::sort(found);
  return found;
}

// The whole's own rule comes first, so that cuts never change which whole an entity is in.
ContainerKey Partitions::Rehome(const Space& space, ContainerKey current,
                                const Vec3& position) const {
  const Partition* own = Find(current);
  if (own == nullptr) {
    const ContainerKey home = space.Rehome(current, position);
    return home == current ? current : Refine(home, position);
  }
  const ContainerKey home = space.Rehome(own->whole(), position);
  const Partition::Piece* piece = own->Find(current);
  const bool stays = home == own->whole() && piece != nullptr &&
                     !own->HasLeft(*piece, position, space.hysteresis());
  return stays ? current : Refine(home, position);
}

void Partitions::FindLeavers(const Space& space, ContainerKey current,
                             std::span<const Vec3> positions, std::vector<Leaver>& leavers) const {
  const Partition* own = Find(current);
  const std::size_t first = leavers.size();
  space.FindLeavers(own != nullptr ? own->whole() : current, positions, leavers);
  const std::size_t others_end = leavers.size();
  for (Leaver& leaver : std::span(leavers).subspan(first)) {
    leaver.destination = Refine(leaver.destination, positions[leaver.row]);
  }
  if (own == nullptr) return;

  const Partition::Piece* piece = own->Find(current);
  std::size_t next_other = first;
  for (std::uint32_t row = 0; row < positions.size(); ++row) {
    if (next_other < others_end && leavers[next_other].row == row) {
      ++next_other;
    } else if (piece == nullptr || own->HasLeft(*piece, positions[row], space.hysteresis())) {
      const ContainerKey destination = own->PieceAt(WithinReach(positions[row]));
      if (destination != current) leavers.push_back({row, destination});
    }
  }
  std::ranges::sort(std::span(leavers).subspan(first), {}, &Leaver::row);
}

}  // namespace tessera
