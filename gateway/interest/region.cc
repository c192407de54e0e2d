#include "gateway/interest/region.h"

#include <utility>

#include "common/prefetch.h"

namespace tessera::gateway {
namespace {

// Besides their records, about.
constexpr std::size_t kBytesOfAnEnter = 16;
constexpr std::size_t kBytesOfAnEvent = 8;
constexpr std::size_t kMaxEventBytesInFrame = std::size_t{64} * 1024;
// How much longer than a snapshot a replay may be, since only it has the events.
constexpr std::size_t kReplayAllowanceBytes = 2048;

}  // namespace

std::optional<Slot> Region::Seat(const Replica& replica) {
  if (free_slots_.empty()) {
    if (slots_.size() == client::kMaxSlots) return std::nullopt;
    free_slots_.push(slots_.size());
    slots_.emplace_back();
  }
  const Slot slot = free_slots_.top();
  free_slots_.pop();
  slots_[slot] = &replica;
  seated_bytes_ += kBytesOfAnEnter + replica.record.size();
  return slot;
}

void Region::Free(Slot slot) {
  seated_bytes_ -= kBytesOfAnEnter + slots_[slot]->record.size();
  slots_[slot] = nullptr;
  free_slots_.push(slot);
}

bool Region::AdmitEvent(std::size_t record_size) {
  if (event_bytes_ >= kMaxEventBytesInFrame) return false;
  event_bytes_ += kBytesOfAnEvent + record_size;
  return true;
}

void Region::Commit(Journal& journal) {
  previous_version_ = latest_.version;
  latest_ = journal.Append(latest_, changes_);
  event_bytes_ = 0;
  snapshot_.reset();
}

std::optional<Journal::Replay> Region::ReplayFrom(Version version, const Journal& journal) const {
  return journal.ReplayOf(latest_, version, seated_bytes_ + kReplayAllowanceBytes);
}

std::shared_ptr<const std::string> Region::Snapshot() {
  if (snapshot_ != nullptr) return snapshot_;
  ChunkWriter entities;
  for (Slot slot = 0; slot < slots_.size(); ++slot) {
    PrefetchAhead(slots_, slot);
    if (slots_[slot] != nullptr) entities.Enter(slot, *slots_[slot], latest_.tick);
  }
  std::string snapshot;
  AppendSnapshot(latest_.tick, entities, snapshot);
  snapshot_ = std::make_shared<const std::string>(std::move(snapshot));
  return snapshot_;
}

void Region::AppendEmptySnapshot(Tick tick, std::string& output) const {
  ChunkWriter entities;
  AppendSnapshot(tick, entities, output);
}

void Region::AppendSnapshot(Tick tick, ChunkWriter& entities, std::string& output) const {
  client::ByteWriter writer(output);
  for (const double along : {center_.x, center_.y, center_.z}) writer.Fixed(along);
  writer.Varint(Raw(tick));
  entities.MoveTo(output);
}

}  // namespace tessera::gateway
