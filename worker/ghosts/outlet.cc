#include "worker/ghosts/outlet.h"

#include <utility>

namespace tessera::worker {

void Outlet::MatchOffers() {
  for (std::size_t index = 0; index < offers_.size(); ++index) {
    if (index + kPrefetchDistance < offers_.size()) {
      track_of_.prefetch(offers_[index + kPrefetchDistance].id);
    }
    const auto found = track_of_.find(offers_[index].id);
    if (found == track_of_.end()) {
      newcomers_.push_back(&offers_[index]);
    } else {
      tracks_[found->second].offer = &offers_[index];
    }
  }
}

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
  return !tracks_.empty() || !offers_.empty() || !stills_due_.empty() || !receipts_.empty() ||
         farewell_count_ > 0 || asks_for_receipts_ ||
         (!still_weights_.empty() && Raw(tick) >= Raw(*last_frame_) + heartbeat_ticks_);
}

bool Outlet::HasRoomFor(const Sighting& sighting) {
  const bool has_room = weight_ + WeightOf(sighting.state.size()) <= kMaxMirrorBytes;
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
  MatchOffers();
  WriteSteps();
  WriteNewcomers();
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

void Outlet::WriteSteps() {
  for (std::uint32_t index = 0; index < tracks_.size();) {
    if (index + 2 * kPrefetchDistance < tracks_.size()) {
      __builtin_prefetch(tracks_[index + 2 * kPrefetchDistance].offer);
      const Track& soon = tracks_[index + kPrefetchDistance];
      __builtin_prefetch(soon.replica.sighting().state.data());
      if (soon.offer != nullptr) __builtin_prefetch(soon.offer->state.data());
    }
    Track& track = tracks_[index];
    if (track.offer != nullptr && track.offer->kind == track.replica.sighting().kind) {
      const std::size_t start = frame_.size();
      track.replica.WriteStep(*track.offer, frame_);
      track.offer = nullptr;
      track.bytes += frame_.size() - start;
      ++index;
      continue;
    }
    Replica::WriteGone(frame_);
    bytes_[track.replica.sighting().container] += track.bytes;
    weight_ -= track.replica.weight();
    track_of_[tracks_.back().replica.sighting().id] = index;
    track_of_.erase(track.replica.sighting().id);
    std::swap(track, tracks_.back());
    tracks_.pop_back();
  }
  updates_ += tracks_.size();
}

void Outlet::WriteNewcomers() {
  const std::size_t before = tracks_.size();
  for (const Sighting* newcomer : newcomers_) {
    const Sighting& sighting = *newcomer;
    if (!HasRoomFor(sighting) || !track_of_.emplace(sighting.id, tracks_.size()).second) continue;
    tracks_.push_back({.replica = Replica(sighting)});
    weight_ += tracks_.back().replica.weight();
    WriteWhole(sighting, items_);
  }
  newcomers_.clear();
  offers_.clear();
  WriteList(tracks_.size() - before, items_);
}

void Outlet::WriteStills(StillFinder find_still) {
  std::size_t count = 0;
  absl::erase_if(stills_due_, [&](EntityId id) {
    const auto sent = still_weights_.extract(id);
    if (sent) weight_ -= sent.mapped();
    const std::optional<Sighting> sighting = find_still(id);
    const bool fits = sighting && HasRoomFor(*sighting);
    if (sent || fits) {
      items_.Varint(Raw(id));
      items_.Varint(fits ? 1 : 0);
      ++count;
    }
    if (fits) {
      WriteWhole(*sighting, items_);
      weight_ += still_weights_[id] = WeightOf(sighting->state.size());
    }
    return fits || !sighting;
  });
  WriteList(count, items_);
}

void Outlet::WriteWhole(const Sighting& sighting, ByteWriter& out) {
  const std::size_t start = out.size();
  WriteSighting(sighting, out);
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
  for (Track& track : tracks_) {
    bytes[track.replica.sighting().container] += std::exchange(track.bytes, 0);
  }
}

}  // namespace tessera::worker
