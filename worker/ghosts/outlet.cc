#include "worker/ghosts/outlet.h"

#include <utility>

namespace tessera::worker {

void Outlet::BidFarewell(const Sighting& sighting, WorkerId heir) {
  if (farewells_.size() >= kMaxMirrorBytes) return;
  farewells_.Varint(Raw(heir));
  WriteWhole(sighting, farewells_);
  ++farewell_count_;
}

void Outlet::RemoveStill(EntityId id) {
  if (still_weights_.contains(id)) {
    stills_due_.insert(id);
  } else {
    stills_due_.erase(id);
  }
}

bool Outlet::HasNews(Tick tick) const {
  return !moving_.empty() || !stills_due_.empty() || !receipts_.empty() || farewell_count_ > 0 ||
         asks_for_receipts_ ||
         (!still_weights_.empty() && Raw(tick) >= Raw(*last_frame_) + heartbeat_ticks_);
}

bool Outlet::HasRoomFor(const Sighting& sighting) {
  const bool has_room =
      moving_.troops().weight() + still_weight_ + WeightOf(sighting.state.size()) <=
      kMaxMirrorBytes;
  has_overflowed_ |= !has_room;
  return has_room;
}

std::string_view Outlet::Compose(Tick tick, StillFinder find_still) {
  if (!HasNews(tick)) return {};
  frame_.Clear();
  frame_.Varint(kFrameFormat);
  frame_.Varint(Raw(tick));
  frame_.Varint(std::exchange(asks_for_receipts_, false) ? 1 : 0);
  WriteKinds();
  frame_.Varint(receipts_.size());
  for (const auto& [from, receipt] : std::exchange(receipts_, {})) {
    frame_.Varint(Raw(from));
    frame_.Varint(Raw(receipt));
  }
  has_overflowed_ |= !moving_.Write(kMaxMirrorBytes - still_weight_, frame_);
  updates_ += moving_.troops().ghost_count();
  WriteStills(find_still);
  WriteList(std::exchange(farewell_count_, 0), farewells_);
  last_frame_ = tick;
  return frame_.view();
}

void Outlet::WriteKinds() {
  if (last_frame_) return frame_.Varint(0);
  frame_.Varint(kinds_.size());
  for (const internal::KindDeclaration& kind : kinds_) {
    frame_.Varint(kind.name.size());
    frame_.Bytes(std::as_bytes(std::span(kind.name)));
    frame_.Varint(kind.version);
    frame_.Varint(kind.state_size);
  }
}

void Outlet::WriteStills(StillFinder find_still) {
  std::size_t count = 0;
  absl::erase_if(stills_due_, [&](EntityId id) {
    const auto sent = still_weights_.extract(id);
    if (sent) still_weight_ -= sent.mapped();
    const std::optional<Sighting> sighting = find_still(id);
    const bool fits = sighting && HasRoomFor(*sighting);
    if (sent || fits) {
      items_.Varint(Raw(id));
      items_.Varint(fits ? 1 : 0);
      ++count;
    }
    if (fits) {
      WriteWhole(*sighting, items_);
      still_weight_ += still_weights_[id] = WeightOf(sighting->state.size());
    }
    return fits || !sighting;
  });
  WriteList(count, items_);
}

void Outlet::WriteWhole(const Sighting& sighting, ByteWriter& out) {
  const std::size_t start = out.size();
  WriteLikeness(sighting, out);
  ByteCursor cursor = out.Open(MostEntityBytes(sighting.state.size()));
  WriteEntity(sighting, cursor);
  out.Close(cursor);
  bytes_[sighting.container] += out.size() - start;
  ++updates_;
}

void Outlet::WriteList(std::size_t count, ByteWriter& items) {
  frame_.Varint(count);
  frame_.Append(items);
  items.Clear();
}

void Outlet::TakeBytes(BytesByContainer& bytes) {
  for (const auto& [container, sent] : std::exchange(bytes_, {})) bytes[container] += sent;
  moving_.TakeBytes(bytes);
}

}  // namespace tessera::worker
