#include "gateway/interest/viewer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace tessera::gateway {
namespace {

using client::ByteWriter;
using client::ViewItem;

// In regions: how far a viewpoint moves before its regions are chosen again, and how far beyond its
// radius a region has to be before it is given up.
constexpr double kPlanningSlack = 1.0 / 16;
constexpr double kHysteresis = 1.0 / 4;
// Enough for any item's header and a few bytes of a part.
constexpr std::size_t kLeastRoom = 16;
constexpr std::size_t kMostHandleBytes = 2;

}  // namespace

Viewer::~Viewer() {
  Configure({});
  for (const Watch& watch : watches_) stage_.Unwatch(*watch.region);
}

void Viewer::Configure(const ViewSettings& settings) {
  const ViewSettings before = std::exchange(settings_, settings);
  const RegionGrid& grid = stage_.grid();
  std::optional<Vec3>& viewpoint = settings_.viewpoint;
  if (viewpoint && !grid.RegionOf(settings.scope, *viewpoint)) viewpoint.reset();
  settings_.radius =
      settings.radius > 0 ? std::min(settings.radius, kMaxRadiusInRegions * grid.size()) : 0;
  settings_.budget = std::clamp(settings.budget, kMinViewBudget, kMaxViewBudget);

  if (viewpoint) ++counters_.placed_viewers;
  if (before.viewpoint) --counters_.placed_viewers;
  if (viewpoint && before.viewpoint && before.scope == settings.scope) {
    counters_.viewer_metres += Length(*viewpoint - *before.viewpoint);
  }
}

bool Viewer::NeedsPlan() const {
  if (!settings_.viewpoint || !planned_.viewpoint) {
    return settings_.viewpoint.has_value() != planned_.viewpoint.has_value();
  }
  const double slack = kPlanningSlack * stage_.grid().size();
  return settings_.scope != planned_.scope || settings_.radius != planned_.radius ||
         LengthSquared(*settings_.viewpoint - *planned_.viewpoint) > slack * slack;
}

void Viewer::Plan() {
  planned_ = settings_;
  const RegionGrid& grid = stage_.grid();
  const Vec3 viewpoint = settings_.viewpoint.value_or(Vec3{});
  const double farthest = settings_.radius + (kPlanningSlack + kHysteresis) * grid.size();
  absl::flat_hash_set<RegionKey> kept(watches_.size());
  std::erase_if(watches_, [&](const Watch& watch) {
    const RegionKey key = watch.region->key();
    const bool keep = settings_.viewpoint && key.scope == settings_.scope &&
                      grid.DistanceTo(key, viewpoint) <= farthest;
    if (keep) kept.insert(key);
    if (!keep) Drop(watch);
    return !keep;
  });
  if (watches_.empty() && handles_used_ > 0) {
    must_close_all_ = true;
    closing_.clear();
    free_handles_.clear();
    handles_used_ = 0;
  }
  if (!settings_.viewpoint) return;

  for (const RegionKey& key : RegionsInReach(viewpoint)) {
    Region* region = kept.contains(key) ? nullptr : stage_.Watch(key);
    if (region == nullptr) continue;
    watches_.push_back(
        {.region = region, .version = region->empty() ? region->version() : kNeverSent});
  }
  std::ranges::sort(watches_, {}, [&](const Watch& watch) {
    return LengthSquared(watch.region->center() - viewpoint);
  });
}

std::vector<RegionKey> Viewer::RegionsInReach(const Vec3& viewpoint) const {
  const RegionGrid& grid = stage_.grid();
  const double reach = settings_.radius + kPlanningSlack * grid.size();
  const RegionKey middle = grid.RegionOf(settings_.scope, viewpoint).value_or(RegionKey{});
  const auto span = static_cast<int>(std::ceil((reach + grid.hysteresis()) / grid.size()));
  std::vector<RegionKey> keys;
  for (int x = middle.x - span; x <= middle.x + span; ++x) {
    for (int y = middle.y - span; y <= middle.y + span; ++y) {
      for (int z = middle.z - span; z <= middle.z + span; ++z) {
        const RegionKey key{settings_.scope, x, y, z};
        if (grid.DistanceTo(key, viewpoint) <= reach) keys.push_back(key);
      }
    }
  }
  return keys;
}

void Viewer::Drop(const Watch& watch) {
  if (transfer_ != nullptr && transfer_->region == watch.region) transfer_.reset();
  if (watch.handle != kNoHandle) {
    closing_.push_back(watch.handle);
    ++counters_.regions_closed;
  }
  stage_.Unwatch(*watch.region);
}

void Viewer::AppendSection(const std::shared_ptr<const std::string>& workers, std::string& frame) {
  if (NeedsPlan()) Plan();
  const std::size_t start = frame.size();
  Output output{frame, start + settings_.budget};
  ByteWriter(frame).Varint(2 * (Raw(stage_.tick()) - Raw(tick_)));
  const std::size_t items_start = frame.size();

  const bool is_complete = SendCloses(output) && SendParts(output) &&
                           SendWorkers(workers, output) && SendRegions(output);
  if (is_complete) {
    frame[start] = static_cast<char>(frame[start] | 1);
    ++counters_.views_complete;
  } else {
    NoteDeferred();
  }
  if (frame.size() == items_start && is_complete == is_complete_) {
    frame.resize(start);
  } else {
    tick_ = stage_.tick();
    is_complete_ = is_complete;
  }
  ++counters_.views;
  counters_.view_bytes += frame.size() - start;
}

bool Viewer::SendCloses(Output& output) {
  ByteWriter writer(output.frame);
  if (std::exchange(must_close_all_, false)) writer.Fixed(ViewItem::kCloseAll);
  for (; !closing_.empty() && output.room() > kMostHandleBytes; closing_.pop_back()) {
    writer.Fixed(ViewItem::kClose);
    writer.Varint(closing_.back());
    free_handles_.push_back(closing_.back());
  }
  return closing_.empty();
}

bool Viewer::SendParts(Output& output) {
  if (transfer_ == nullptr) return true;
  if (output.room() < kLeastRoom) return false;
  Transfer& transfer = *transfer_;
  const std::size_t total = transfer.head.size() + transfer.body->size();
  ByteWriter writer(output.frame);
  writer.Fixed(transfer.sent == 0 ? ViewItem::kFirstPart : ViewItem::kNextPart);
  if (transfer.sent == 0) writer.Varint(total);
  std::size_t skipped = transfer.sent;
  for (const std::string_view piece :
       {std::string_view(transfer.head), std::string_view(*transfer.body)}) {
    const std::size_t done = std::min(skipped, piece.size());
    const std::string_view part = piece.substr(done, output.room());
    writer.Bytes(part);
    transfer.sent += part.size();
    skipped -= done;
  }
  if (transfer.sent < total) return false;
  const auto watch = std::ranges::find(watches_, transfer.region, &Watch::region);
  if (watch != watches_.end()) {
    watch->version = transfer.version;
    watch->waiting_since = 0;
  }
  transfer_.reset();
  return true;
}

bool Viewer::SendWorkers(const std::shared_ptr<const std::string>& workers, Output& output) {
  if (workers_ == workers || watches_.empty()) return true;
  if (output.room() < kLeastRoom) return false;
  workers_ = workers;
  return Send({.body = workers}, *workers, output);
}

bool Viewer::SendRegions(Output& output) {
  if (!is_complete_ && output.room() >= kLeastRoom) {
    begins_with_oldest_ = !begins_with_oldest_;
    Watch* oldest = nullptr;
    for (Watch& watch : watches_) {
      if (watch.waiting_since == 0) continue;
      if (oldest == nullptr || watch.waiting_since < oldest->waiting_since) oldest = &watch;
    }
    if (begins_with_oldest_ && oldest != nullptr && !SendRegion(*oldest, output)) return false;
  }
  for (Watch& watch : watches_) {
    if (watch.is_behind() && !SendRegion(watch, output)) return false;
  }
  return true;
}

bool Viewer::SendRegion(Watch& watch, Output& output) {
  const Region& region = *watch.region;
  const bool needs_only_this_frame = watch.handle != kNoHandle &&
                                     watch.version == region.previous_version() &&
                                     region.version() == stage_.frame();
  if (needs_only_this_frame && region.latest_chunk().size() + kMostHandleBytes <= output.room()) {
    ByteWriter writer(output.frame);
    writer.Varint(Raw(ViewItem::kChanges) + watch.handle);
    writer.Bytes(region.latest_chunk());
  } else if (output.room() < kLeastRoom || !CatchUp(watch, output)) {
    return false;
  }
  watch.version = region.version();
  watch.waiting_since = 0;
  return true;
}

bool Viewer::CatchUp(Watch& watch, Output& output) {
  Region& region = *watch.region;
  const bool is_open = watch.handle != kNoHandle;
  if (!is_open) {
    if (free_handles_.empty()) free_handles_.push_back(handles_used_++);
    watch.handle = free_handles_.back();
    free_handles_.pop_back();
    ++counters_.regions_opened;
  }
  Transfer transfer{.region = &region, .version = region.version()};
  ByteWriter head(transfer.head);
  const std::optional<Region::Replay> replay = region.ReplayFrom(watch.version);
  if (is_open) ++(replay ? counters_.replays : counters_.resyncs);
  if (!replay || !is_open) {
    head.Fixed(ViewItem::kSnapshot);
    head.Varint(watch.handle);
  }
  if (!replay) {
    transfer.body = region.Snapshot();
    const std::string_view snapshot = *transfer.body;
    return Send(std::move(transfer), snapshot, output);
  }
  // It was empty when the watch began. A snapshot would lack the events since.
  if (!is_open) region.AppendEmptySnapshot(replay->tick, transfer.head);
  head.Fixed(ViewItem::kReplay);
  head.Varint(watch.handle);
  head.Varint(replay->count);
  return Send(std::move(transfer), replay->chunks, output);
}

bool Viewer::Send(Transfer transfer, std::string_view body, Output& output) {
  if (transfer.head.size() + body.size() <= output.room()) {
    output.frame.append(transfer.head).append(body);
    return true;
  }
  if (transfer.body == nullptr) transfer.body = std::make_shared<const std::string>(body);
  transfer_ = std::make_unique<Transfer>(std::move(transfer));
  return SendParts(output);
}

void Viewer::NoteDeferred() {
  for (Watch& watch : watches_) {
    if (!watch.is_behind()) continue;
    if (watch.waiting_since == 0) watch.waiting_since = stage_.frame();
    ++(watch.handle == kNoHandle ? counters_.deferred_enters : counters_.deferred_updates);
  }
}

bool Viewer::HasShown(const Stay& stay) const {
  return std::ranges::any_of(watches_, [&](const Watch& watch) {
    return watch.version >= stay.from && watch.version < stay.until &&
           watch.region->key() == stay.region;
  });
}

}  // namespace tessera::gateway
