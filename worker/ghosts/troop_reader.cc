#include "worker/ghosts/troop_reader.h"

#include <utility>

#include "worker/ghosts/prefetch.h"

namespace tessera::worker {

void TroopReader::Read(std::span<const PeerKind> kinds, std::size_t max_weight, ByteReader& in) {
  const std::span<const Troop> last = last_.troops.all();
  std::size_t expected = 0;
  while (const std::uint64_t size = in.Varint()) {
    Troop before;
    if (const std::uint64_t advance = in.Varint(); advance == 0) {
      before.likeness = ReadLikeness(kinds, in);
    } else if (advance <= last.size() - expected) {
      expected += advance;
      before = last[expected - 1];
    } else {
      in.Fail();
    }
    if (!in.ok()) break;
    const PeerKind& kind = kinds[before.likeness.kind];
    if (size > (max_weight - next_.troops.weight()) / WeightOf(kind.state_size)) {
      in.Fail();
      break;
    }
    ReadMembers(kind, before, next_.troops.Add(before.likeness, kind.state_size, size), in);
  }

  UpdateGallery();
  std::swap(last_, next_);
  next_.troops.Clear();
  next_.ghosts.clear();
  if (!in.ok()) last_.troops.Clear();
}

// Those that go on have been taken from the last frame's.
void TroopReader::UpdateGallery() {
  std::erase(last_.ghosts, nullptr);
  for (const std::unique_ptr<Ghost>& gone : last_.ghosts) {
    PrefetchWhole(*gone);
    gallery_.ExpectRemove(gone->sighting.id);
  }
  for (const std::unique_ptr<Ghost>& gone : last_.ghosts) gallery_.Remove(*gone);
  for (Ghost* arrival : arrivals_) gallery_.Add(*arrival);
  arrivals_.clear();
}

// It reads through a copy of `frame`, which can stay in registers.
[[gnu::flatten]] void TroopReader::ReadMembers(const PeerKind& kind, const Troop& last,
                                               const Troop& troop, ByteReader& frame) {
  const Troops::Columns from = last_.troops.ColumnsOf(last);
  const Troops::Columns to = next_.troops.ColumnsOf(troop);
  std::unique_ptr<Ghost>* ghosts = last_.ghosts.data() + last.first;
  ByteReader in = frame;
  std::uint64_t origin = 0;
  for (std::size_t index = 0; index < troop.size && in.ok(); ++index) {
    const std::uint64_t header = in.Fixed(step::kHeaderBytes);
    if ((header & step::kNew) != 0) {
      frame = in;
      ReadNewMember(kind, troop, index, frame);
      in = frame;
      continue;
    }
    if ((header & step::kJump) != 0) origin += UnZigZag(in.Varint());
    if (origin >= last.size || ghosts[origin] == nullptr) return frame.Fail();
    next_.ghosts.push_back(std::move(ghosts[origin]));
    to.ids[index] = from.ids[origin];
    step::ReadMove(header, from.positions[origin], from.strides[origin], to.positions[index],
                   to.strides[index], in);
    CopyBytes(from.StateAt(origin), to.StateAt(index).data());
    step::ReadState(header, to.StateAt(index), in);
    ++origin;
  }
  frame = in;
}

[[gnu::noinline]] void TroopReader::ReadNewMember(const PeerKind& kind, const Troop& troop,
                                                  std::size_t index, ByteReader& in) {
  Sighting sighting = ReadEntity(troop.likeness, kind.state_size, in);
  if (!in.ok()) return;
  const Troops::Columns to = next_.troops.ColumnsOf(troop);
  to.ids[index] = sighting.id;
  to.positions[index] = std::exchange(sighting.position, {});
  to.strides[index] = {};
  CopyBytes(std::exchange(sighting.state, {}), to.StateAt(index).data());
  next_.ghosts.push_back(std::make_unique<Ghost>(sighting, kind.slot, Ghost::Role::kMoving, peer_));
  arrivals_.push_back(next_.ghosts.back().get());
  gallery_.ExpectAdd(sighting.id);
}

void TroopReader::ListSeen(std::span<const PeerKind> kinds, std::vector<GhostColumns>& seen) {
  for (const Troop& troop : last_.troops.all()) {
    const std::optional<std::size_t>& slot = kinds[troop.likeness.kind].slot;
    if (!slot) continue;
    Likeness likeness = troop.likeness;
    likeness.kind = *slot;
    const Troops::Columns columns = last_.troops.ColumnsOf(troop);
    const auto list = [&](std::size_t first, std::size_t end) {
      if (first == end) return;
      seen.push_back({likeness,
                      {columns.ids + first, columns.ids + end},
                      {columns.positions + first, columns.positions + end},
                      {columns.StateAt(first).data(), columns.StateAt(end).data()}});
    };
    std::size_t first = 0;
    for (std::size_t index = 0; index < troop.size; ++index) {
      if (!gallery_.MayBeUnseen(columns.ids[index])) continue;
      if (gallery_.IsSeen(*last_.ghosts[troop.first + index])) continue;
      list(std::exchange(first, index + 1), index);
    }
    list(first, troop.size);
  }
}

}  // namespace tessera::worker
