#include "gateway/interest/region.h"

#include <algorithm>

namespace tessera::gateway {
namespace {

constexpr std::size_t kBytesOfAnEnter = 16;
// So that a client which misses a few frames of a nearly empty region still gets its events.
constexpr std::size_t kLeastLogBytes = 2048;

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

void Region::Commit(Version frame, Tick tick) {
  if (log_.size() > 2 * LongestReplay()) TrimLog();
  marks_.push_back({version_, tick_, log_.size()});
  client::ByteWriter(log_).Varint(Raw(tick) - Raw(tick_));
  const std::size_t start = log_.size();
  changes_.MoveTo(log_);
  latest_chunk_ = std::string_view(log_).substr(start);
  previous_version_ = std::exchange(version_, frame);
  tick_ = tick;
  event_bytes = 0;
  snapshot_.reset();
}

std::size_t Region::LongestReplay() const { return kLeastLogBytes + seated_bytes_; }

void Region::TrimLog() {
  const auto kept =
      std::ranges::lower_bound(marks_, log_.size() - LongestReplay(), {}, &Mark::offset);
  const std::size_t dropped = kept == marks_.end() ? log_.size() : kept->offset;
  marks_.erase(marks_.begin(), kept);
  for (Mark& mark : marks_) mark.offset -= dropped;
  log_.erase(0, dropped);
}

std::optional<Region::Replay> Region::ReplayFrom(Version version) const {
  const auto mark = std::ranges::lower_bound(marks_, version, {}, &Mark::version);
  if (mark == marks_.end() || mark->version != version) return std::nullopt;
  const Replay replay{mark->tick, static_cast<std::size_t>(marks_.end() - mark),
                      std::string_view(log_).substr(mark->offset)};
  if (replay.count > 1 && replay.chunks.size() > LongestReplay()) return std::nullopt;
  return replay;
}

std::shared_ptr<const std::string> Region::Snapshot() {
  if (snapshot_ != nullptr) return snapshot_;
  ChunkWriter entities;
  for (Slot slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot] != nullptr) entities.Enter(slot, *slots_[slot], tick_);
  }
  std::string snapshot;
  AppendSnapshot(tick_, entities, snapshot);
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
