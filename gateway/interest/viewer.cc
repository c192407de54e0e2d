#include "gateway/interest/viewer.h"

#include <algorithm>
#include <utility>

namespace tessera::gateway {
namespace {

using client::ViewItem;

// Enough for any item's header and a few bytes of a part.
constexpr std::size_t kLeastRoom = 16;
constexpr std::size_t kMostHandleBytes = 2;

}  // namespace

void Viewer::Configure(const ViewSettings& settings) {
  const ViewSettings before = std::exchange(settings_, settings);
  std::optional<Vec3>& viewpoint = settings_.viewpoint;
  if (viewpoint && !RegionGrid::IsShown(*viewpoint)) viewpoint.reset();
  const double widest = kMaxRadiusInRegions * shared_.stage.grid().size();
  settings_.radius = settings.radius > 0 ? std::min(settings.radius, widest) : 0;
  settings_.budget = std::clamp(settings.budget, kMinViewBudget, kMaxViewBudget);

  InterestCounters& counters = shared_.counters;
  if (viewpoint) ++counters.placed_viewers;
  if (before.viewpoint) --counters.placed_viewers;
  if (viewpoint && before.viewpoint && before.scope == settings.scope) {
    counters.viewer_metres += Length(*viewpoint - *before.viewpoint);
  }
}

std::string_view Viewer::WriteSection() {
  UpdateCoverage();
  const Tick tick = shared_.stage.journal().tick();
  Section section(shared_.buffer, settings_.budget);
  section.Varint(2 * (Raw(tick) - Raw(tick_)));
  const std::size_t header_size = section.bytes().size();

  const bool is_complete = SendCloses(section) && SendParts(section) && SendWorkers(section) &&
                           SendLongestWaiting(section) && SendRegions(section);
  if (is_complete) {
    section.MarkComplete();
    ++shared_.counters.views_complete;
  } else {
    NoteDeferred();
  }
  ++shared_.counters.views;
  is_filled_ = is_complete && coverage_.request() <= shared_.answered;
  if (section.bytes().size() == header_size && is_complete == is_complete_) return {};
  tick_ = tick;
  is_complete_ = is_complete;
  shared_.counters.view_bytes += section.bytes().size();
  return section.bytes();
}

void Viewer::UpdateCoverage() {
  coverage_.Update(settings_, [&](const Watch& dropped) {
    if (transfer_ != nullptr && transfer_->region == dropped.region) transfer_.reset();
    if (dropped.handle == kNoHandle) return;
    closing_.push_back(dropped.handle);
    ++shared_.counters.regions_closed;
  });
  if (closing_.empty() || closing_.size() + free_handles_.size() < handles_used_) return;
  must_close_all_ = true;
  closing_.clear();
  free_handles_.clear();
  handles_used_ = 0;
}

bool Viewer::SendCloses(Section& section) {
  if (std::exchange(must_close_all_, false)) section.Item(ViewItem::kCloseAll);
  for (; !closing_.empty() && section.room() > kMostHandleBytes; closing_.pop_back()) {
    section.Item(ViewItem::kClose);
    section.Varint(closing_.back());
    free_handles_.push_back(closing_.back());
  }
  return closing_.empty();
}

bool Viewer::SendParts(Section& section) {
  if (transfer_ == nullptr) return true;
  if (section.room() < kLeastRoom) return false;
  Transfer& transfer = *transfer_;
  section.Item(transfer.sent == 0 ? ViewItem::kFirstPart : ViewItem::kNextPart);
  if (transfer.sent == 0) section.Varint(transfer.size());
  std::size_t skipped = transfer.sent;
  for (const std::string_view piece : {std::string_view(transfer.head), transfer.body_bytes()}) {
    const std::size_t done = std::min(skipped, piece.size());
    const std::string_view part = piece.substr(done, section.room());
    section.Bytes(part);
    transfer.sent += part.size();
    skipped -= done;
  }
  if (transfer.sent < transfer.size()) return false;
  const std::span<Watch> watches = coverage_.watches();
  const auto watch = std::ranges::find(watches, transfer.region, &Watch::region);
  if (watch != watches.end()) {
    watch->version = transfer.version;
    watch->waited = 0;
  }
  transfer_.reset();
  return true;
}

bool Viewer::SendWorkers(Section& section) {
  if (workers_ == shared_.workers || coverage_.watches().empty()) return true;
  if (section.room() < kLeastRoom) return false;
  workers_ = shared_.workers;
  return Send({.body = workers_}, section);
}

bool Viewer::SendLongestWaiting(Section& section) {
  if (is_complete_ || section.room() < kLeastRoom) return true;
  begins_with_oldest_ = !begins_with_oldest_;
  const std::span<Watch> watches = coverage_.watches();
  const auto oldest = std::ranges::max_element(watches, {}, &Watch::waited);
  if (!begins_with_oldest_ || oldest == watches.end() || oldest->waited == 0) return true;
  return SendCatchUp(*oldest, section);
}

// Most of a gateway's work for a client is this loop.
bool Viewer::SendRegions(Section& section) {
  const Version frame = shared_.stage.journal().frame();
  const char* page = shared_.stage.journal().page();
  for (Watch& watch : coverage_.watches()) {
    if (!watch.is_behind()) continue;
    const Journal::Bookmark latest = watch.region->latest();
    const bool lacks_only_this_frame = watch.handle != kNoHandle && latest.version == frame &&
                                       watch.version == watch.region->previous_version();
    if (lacks_only_this_frame && kMostHandleBytes + latest.size <= section.room()) {
      section.Varint(Raw(ViewItem::kChanges) + watch.handle);
      section.Chunk(page + latest.offset, latest.size);
      watch.version = frame;
      watch.waited = 0;
    } else if (!SendCatchUp(watch, section)) {
      return false;
    }
  }
  return true;
}

bool Viewer::SendCatchUp(Watch& watch, Section& section) {
  if (section.room() < kLeastRoom || !Send(CatchUpOf(watch), section)) return false;
  watch.version = watch.region->version();
  watch.waited = 0;
  return true;
}

Handle Viewer::TakeHandle() {
  ++shared_.counters.regions_opened;
  if (free_handles_.empty()) return handles_used_++;
  const Handle handle = free_handles_.back();
  free_handles_.pop_back();
  return handle;
}

Viewer::Transfer Viewer::CatchUpOf(Watch& watch) {
  Region& region = *watch.region;
  const bool is_open = watch.handle != kNoHandle;
  if (!is_open) watch.handle = TakeHandle();
  const auto replay = region.ReplayFrom(watch.version, shared_.stage.journal());
  if (is_open) ++(replay ? shared_.counters.replays : shared_.counters.resyncs);

  Transfer transfer{.region = &region, .version = region.version()};
  client::ByteWriter head(transfer.head);
  if (!replay || !is_open) {
    head.Fixed(ViewItem::kSnapshot);
    head.Varint(watch.handle);
  }
  if (!replay) {
    transfer.body = region.Snapshot();
    return transfer;
  }
  // It was empty when the watch began. A snapshot would lack the events since.
  if (!is_open) region.AppendEmptySnapshot(replay->tick, transfer.head);
  head.Fixed(ViewItem::kReplay);
  head.Varint(watch.handle);
  head.Varint(replay->count);
  head.Bytes(replay->chunks);
  return transfer;
}

bool Viewer::Send(Transfer transfer, Section& section) {
  if (transfer.size() > section.room()) {
    transfer_ = std::make_unique<Transfer>(std::move(transfer));
    return SendParts(section);
  }
  section.Bytes(transfer.head);
  section.Bytes(transfer.body_bytes());
  return true;
}

void Viewer::NoteDeferred() {
  InterestCounters& counters = shared_.counters;
  for (Watch& watch : coverage_.watches()) {
    if (!watch.is_behind()) continue;
    ++watch.waited;
    ++(watch.handle == kNoHandle ? counters.deferred_enters : counters.deferred_updates);
  }
}

bool Viewer::HasShown(const Stay& stay) const {
  return std::ranges::any_of(coverage_.watches(), [&](const Watch& watch) {
    return watch.version >= stay.from && watch.version < stay.until &&
           watch.region->key() == stay.region;
  });
}

bool Viewer::IsFilled() const {
  return !settings_.viewpoint || (is_filled_ && coverage_.Suits(settings_));
}

}  // namespace tessera::gateway
