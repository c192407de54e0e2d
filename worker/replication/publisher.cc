#include "worker/replication/publisher.h"

#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "worker/replication/survey.h"

namespace tessera::worker {
namespace {

// A feed that has reached this size takes no more snapshots: those regions wait for a later tick.
constexpr std::size_t kSnapshotBytesPerFeed = std::size_t{1} << 20;

struct Subscriber {
  InterestSample::Gateway report;
  bool is_removed = false;
  // Whether each region is wanted, where it has said so since the latest Publish.
  absl::btree_map<RegionKey, bool> requests;
  // Each of its regions is in one of these.
  absl::btree_set<RegionKey> awaiting_snapshot;
  absl::flat_hash_set<RegionKey> followed;
  std::string blocks;

  std::size_t region_count() const { return awaiting_snapshot.size() + followed.size(); }
};

// Since the latest sample.
struct Window {
  std::uint64_t ticks = 0;
  Duration cpu_time{};
  std::uint64_t entries_sent = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t entries_withheld = 0;
  std::uint64_t bytes_withheld = 0;
  absl::btree_map<ContainerKey, std::uint64_t> gateway_bytes;
};

RegionKey KeyOf(const v1::Region& region) {
  return {ScopeKey{region.scope()}, region.x(), region.y(), region.z()};
}

}  // namespace

struct Publisher::State {
  State(World& world, double region_size) : world(world), regions(RegionGrid(region_size)) {}

  // Returns the regions that nobody watched before.
  std::vector<RegionKey> ApplyRequests();
  void Unsubscribe(Subscriber& subscriber, WatchedRegion& region);
  void FillFeed(Subscriber& subscriber);
  void Send(Subscriber& subscriber, const RegionKey& key, std::string_view entries,
            std::size_t entry_count);

  World& world;
  WatchedRegions regions;
  Tracks tracks{regions, world.tick_hz};
  Survey survey{world, regions, tracks};
  std::map<SubscriberId, Subscriber> subscribers;
  std::uint64_t subscribers_added = 0;
  Window window;
};

std::vector<RegionKey> Publisher::State::ApplyRequests() {
  std::vector<RegionKey> added;
  absl::btree_set<RegionKey> dropped;
  for (auto& [id, subscriber] : subscribers) {
    for (const auto& [key, wanted] : std::exchange(subscriber.requests, {})) {
      const bool held =
          subscriber.followed.contains(key) || subscriber.awaiting_snapshot.contains(key);
      if (wanted == held) continue;
      WatchedRegion* region = regions.Find(key);
      if (!wanted) {
        Unsubscribe(subscriber, *region);
        dropped.insert(key);
        continue;
      }
      if (region == nullptr) {
        region = &regions.Add(key);
        added.push_back(key);
      }
      ++region->subscribers;
      subscriber.awaiting_snapshot.insert(key);
    }
  }
  std::erase_if(subscribers, [](const auto& entry) { return entry.second.is_removed; });
  for (const RegionKey& key : dropped) {
    WatchedRegion& region = *regions.Find(key);
    if (region.subscribers > 0) continue;
    tracks.HideSilently(region);
    regions.Remove(key);
  }
  return added;
}

// The gateway is told that each entity has left, so it never has to guess which feed is the last.
void Publisher::State::Unsubscribe(Subscriber& subscriber, WatchedRegion& region) {
  --region.subscribers;
  if (subscriber.awaiting_snapshot.erase(region.key) > 0) return;
  subscriber.followed.erase(region.key);
  --region.followers;
  if (subscriber.is_removed) return;
  std::string entries;
  for (const EntityId id : region.members) {
    feed::AppendEntry(feed::Leave{id, feed::LeaveCause::kOutOfSight}, entries);
  }
  Send(subscriber, region.key, entries, region.members.size());
}

void Publisher::State::FillFeed(Subscriber& subscriber) {
  for (const WatchedRegion* region : regions.changed()) {
    if (subscriber.followed.contains(region->key)) {
      Send(subscriber, region->key, region->entries, region->entry_count);
    } else {
      window.entries_withheld += region->entry_count;
      window.bytes_withheld += region->entries.size();
    }
  }
  const std::size_t full = subscriber.blocks.size() + kSnapshotBytesPerFeed;
  while (!subscriber.awaiting_snapshot.empty() && subscriber.blocks.size() < full) {
    WatchedRegion& region = *regions.Find(*subscriber.awaiting_snapshot.begin());
    subscriber.awaiting_snapshot.erase(subscriber.awaiting_snapshot.begin());
    subscriber.followed.insert(region.key);
    ++region.followers;
    Send(subscriber, region.key, tracks.SnapshotOf(region), region.members.size());
  }
}

void Publisher::State::Send(Subscriber& subscriber, const RegionKey& key, std::string_view entries,
                            std::size_t entry_count) {
  const std::size_t start = subscriber.blocks.size();
  feed::AppendBlock(key, entries, subscriber.blocks);
  const std::size_t bytes = subscriber.blocks.size() - start;
  subscriber.report.entries_sent += entry_count;
  subscriber.report.bytes_sent += bytes;
  window.entries_sent += entry_count;
  window.bytes_sent += bytes;
}

Publisher::Publisher(World& world, double region_size)
    : state_(std::make_unique<State>(world, region_size)) {}

Publisher::~Publisher() = default;

SubscriberId Publisher::AddSubscriber(std::string gateway_name) {
  const SubscriberId id{++state_->subscribers_added};
  state_->subscribers[id].report.name = std::move(gateway_name);
  return id;
}

void Publisher::RemoveSubscriber(SubscriberId subscriber) {
  const auto found = state_->subscribers.find(subscriber);
  if (found == state_->subscribers.end()) return;
  Subscriber& removed = found->second;
  removed.is_removed = true;
  removed.requests.clear();
  for (const RegionKey& key : removed.followed) removed.requests[key] = false;
  for (const RegionKey& key : removed.awaiting_snapshot) removed.requests[key] = false;
}

absl::Status Publisher::OnSubscriptions(SubscriberId subscriber,
                                        const v1::Subscriptions& subscriptions) {
  const auto found = state_->subscribers.find(subscriber);
  if (found == state_->subscribers.end() || found->second.is_removed) {
    return absl::NotFoundError("there is no such subscriber");
  }
  Subscriber& asker = found->second;
  // A gateway within its limit can at worst exchange all of its regions for others.
  const std::size_t most = asker.region_count() + asker.requests.size() +
                           subscriptions.added_size() + subscriptions.removed_size();
  if (most > 3 * kMaxSubscribedRegions) {
    return absl::ResourceExhaustedError(
        absl::StrCat("a gateway may subscribe to at most ", kMaxSubscribedRegions, " regions"));
  }
  for (const v1::Region& region : subscriptions.removed()) asker.requests[KeyOf(region)] = false;
  for (const v1::Region& region : subscriptions.added()) asker.requests[KeyOf(region)] = true;
  asker.report.viewers = subscriptions.viewers();
  return absl::OkStatus();
}

void Publisher::Publish() {
  State& state = *state_;
  ++state.window.ticks;
  const std::vector<RegionKey> added = state.ApplyRequests();
  if (state.regions.size() == 0) return state.survey.Run(added);
  const Duration start = state.world.host.cpu_clock();
  state.survey.Run(added);
  for (auto& [id, subscriber] : state.subscribers) state.FillFeed(subscriber);
  state.regions.ClearEntries();
  state.window.cpu_time += state.world.host.cpu_clock() - start;
}

v1::Feed Publisher::TakeFeed(SubscriberId subscriber) {
  v1::Feed feed;
  feed.set_tick(Raw(state_->world.tick));
  const auto found = state_->subscribers.find(subscriber);
  if (found != state_->subscribers.end()) feed.set_blocks(std::exchange(found->second.blocks, {}));
  return feed;
}

void Publisher::CountGatewayBytes(ContainerKey container, std::size_t bytes) {
  state_->window.gateway_bytes[container] += bytes;
}

InterestSample Publisher::Sample() {
  const Window window = std::exchange(state_->window, {});
  const auto ticks = static_cast<std::int64_t>(std::max<std::uint64_t>(window.ticks, 1));
  const auto rate = [&](std::uint64_t count) {
    return static_cast<double>(count) * state_->world.tick_hz / static_cast<double>(ticks);
  };
  InterestSample sample{.regions = state_->regions.size(),
                        .publish_time = window.cpu_time / ticks,
                        .entries_sent = rate(window.entries_sent),
                        .bytes_sent = rate(window.bytes_sent),
                        .entries_unfiltered = rate(window.entries_sent + window.entries_withheld),
                        .bytes_unfiltered = rate(window.bytes_sent + window.bytes_withheld)};
  for (const auto& [id, subscriber] : state_->subscribers) {
    if (subscriber.is_removed) continue;
    sample.gateways.emplace_back(subscriber.report).regions = subscriber.region_count();
  }
  for (const auto& [container, bytes] : std::exchange(state_->tracks.bytes_out, {})) {
    sample.containers[container].bytes_out = rate(bytes);
  }
  for (const auto& [container, bytes] : window.gateway_bytes) {
    sample.containers[container].gateway_bytes = rate(bytes);
  }
  return sample;
}

}  // namespace tessera::worker
