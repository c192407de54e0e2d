#include "worker/replication/publisher.h"

#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "worker/replication/survey.h"

namespace tessera::worker {
namespace {

// A feed takes no more snapshots than this: the other columns wait for a later tick.
constexpr std::size_t kSnapshotBytesPerFeed = std::size_t{1} << 20;

struct Subscriber {
  InterestSample::Gateway report;
  bool is_removed = false;
  // Whether each column is wanted, where it has said so since the latest Publish.
  absl::btree_map<ColumnKey, bool> wishes;
  // Each of its columns is in one of these.
  absl::btree_set<ColumnKey> awaiting_snapshot;
  absl::flat_hash_set<ColumnKey> followed;
  // See v1::Subscriptions and v1::Feed.
  std::uint64_t request = 0;
  std::uint64_t answered = 0;
  std::optional<v1::Feed> feed;

  std::size_t column_count() const { return awaiting_snapshot.size() + followed.size(); }
  v1::Feed& EditFeed() { return feed ? *feed : feed.emplace(); }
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

ColumnKey KeyOf(const v1::Column& column) {
  return {ScopeKey{column.scope()}, column.x(), column.y(), column.z()};
}

}  // namespace

struct Publisher::State {
  State(World& world, double region_size) : world(world), columns(RegionGrid(region_size)) {}

  // Returns the columns that nobody watched before.
  std::vector<ColumnKey> GrantWishes();
  void Unsubscribe(Subscriber& subscriber, WatchedColumn& column);
  void SendNews(Subscriber& subscriber);
  void SendSnapshots(Subscriber& subscriber);
  void Send(Subscriber& subscriber, const News& news);

  World& world;
  WatchedColumns columns;
  Tracks tracks{columns, world.tick_hz};
  Survey survey{world, columns, tracks};
  std::map<SubscriberId, Subscriber> subscribers;
  std::uint64_t subscribers_added = 0;
  Window window;
};

std::vector<ColumnKey> Publisher::State::GrantWishes() {
  std::vector<ColumnKey> added;
  absl::btree_set<ColumnKey> dropped;
  for (auto& [id, subscriber] : subscribers) {
    for (const auto& [key, wanted] : std::exchange(subscriber.wishes, {})) {
      const bool held =
          subscriber.followed.contains(key) || subscriber.awaiting_snapshot.contains(key);
      if (wanted == held) continue;
      WatchedColumn* column = columns.Find(key);
      if (!wanted) {
        Unsubscribe(subscriber, *column);
        dropped.insert(key);
        continue;
      }
      if (column == nullptr) {
        column = &columns.Add(key);
        added.push_back(key);
      }
      ++column->subscribers;
      subscriber.awaiting_snapshot.insert(key);
    }
  }
  std::erase_if(subscribers, [](const auto& entry) { return entry.second.is_removed; });
  for (const ColumnKey& key : dropped) {
    WatchedColumn& column = *columns.Find(key);
    if (column.subscribers > 0) continue;
    tracks.HideSilently(column);
    columns.Remove(key);
  }
  return added;
}

// The gateway is told that each entity has left, so it never has to guess which feed is the last.
void Publisher::State::Unsubscribe(Subscriber& subscriber, WatchedColumn& column) {
  --column.subscribers;
  if (subscriber.awaiting_snapshot.erase(column.key) > 0) return;
  subscriber.followed.erase(column.key);
  --column.followers;
  if (!subscriber.is_removed) Send(subscriber, tracks.FarewellOf(column));
}

void Publisher::State::SendNews(Subscriber& subscriber) {
  for (const WatchedColumn* column : columns.changed()) {
    if (subscriber.followed.contains(column->key)) {
      Send(subscriber, column->news);
    } else {
      window.entries_withheld += column->news.count;
      window.bytes_withheld += column->news.bytes();
    }
  }
}

void Publisher::State::SendSnapshots(Subscriber& subscriber) {
  absl::btree_set<ColumnKey>& awaiting = subscriber.awaiting_snapshot;
  for (std::size_t bytes = 0; !awaiting.empty() && bytes < kSnapshotBytesPerFeed;) {
    WatchedColumn& column = *columns.Find(*awaiting.begin());
    awaiting.erase(awaiting.begin());
    subscriber.followed.insert(column.key);
    ++column.followers;
    const News snapshot = tracks.SnapshotOf(column);
    bytes += snapshot.bytes();
    Send(subscriber, snapshot);
  }
  if (awaiting.empty() && subscriber.answered != subscriber.request) {
    subscriber.answered = subscriber.request;
    subscriber.EditFeed().set_answered(subscriber.answered);
  }
}

void Publisher::State::Send(Subscriber& subscriber, const News& news) {
  if (news.count == 0) return;
  v1::Feed& feed = subscriber.EditFeed();
  feed.mutable_courses()->append(news.courses);
  feed.mutable_entries()->append(news.entries);
  subscriber.report.entries_sent += news.count;
  subscriber.report.bytes_sent += news.bytes();
  window.entries_sent += news.count;
  window.bytes_sent += news.bytes();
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
  removed.wishes.clear();
  for (const ColumnKey& key : removed.followed) removed.wishes[key] = false;
  for (const ColumnKey& key : removed.awaiting_snapshot) removed.wishes[key] = false;
}

absl::Status Publisher::OnSubscriptions(SubscriberId subscriber,
                                        const v1::Subscriptions& subscriptions) {
  const auto found = state_->subscribers.find(subscriber);
  if (found == state_->subscribers.end() || found->second.is_removed) {
    return absl::NotFoundError("there is no such subscriber");
  }
  Subscriber& asker = found->second;
  // A gateway within its limit can at worst exchange all of its columns for others.
  const std::size_t most = asker.column_count() + asker.wishes.size() + subscriptions.added_size() +
                           subscriptions.removed_size();
  if (most > 3 * kMaxSubscribedColumns) {
    return absl::ResourceExhaustedError(absl::StrCat("a gateway may subscribe to at most ",
                                                     kMaxSubscribedColumns, " columns of regions"));
  }
  for (const v1::Column& column : subscriptions.removed()) asker.wishes[KeyOf(column)] = false;
  for (const v1::Column& column : subscriptions.added()) asker.wishes[KeyOf(column)] = true;
  asker.request = subscriptions.request();
  asker.report.viewers = subscriptions.viewers();
  return absl::OkStatus();
}

void Publisher::Publish() {
  State& state = *state_;
  ++state.window.ticks;
  const auto has_wishes = [](const auto& entry) {
    return !entry.second.wishes.empty() || entry.second.is_removed;
  };
  if (state.columns.size() == 0 && std::ranges::none_of(state.subscribers, has_wishes)) return;
  const Duration start = state.world.host.cpu_clock();
  state.survey.Run(state.GrantWishes());
  for (auto& [id, subscriber] : state.subscribers) {
    state.SendNews(subscriber);
    state.SendSnapshots(subscriber);
  }
  state.columns.ClearNews();
  state.window.cpu_time += state.world.host.cpu_clock() - start;
}

std::optional<v1::Feed> Publisher::TakeFeed(SubscriberId subscriber) {
  const auto found = state_->subscribers.find(subscriber);
  if (found == state_->subscribers.end()) return std::nullopt;
  std::optional<v1::Feed> feed = std::exchange(found->second.feed, std::nullopt);
  if (feed) feed->set_tick(Raw(state_->world.tick));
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
  InterestSample sample{.columns = state_->columns.size(),
                        .publish_time = window.cpu_time / ticks,
                        .entries_sent = rate(window.entries_sent),
                        .bytes_sent = rate(window.bytes_sent),
                        .entries_unfiltered = rate(window.entries_sent + window.entries_withheld),
                        .bytes_unfiltered = rate(window.bytes_sent + window.bytes_withheld)};
  for (const auto& [id, subscriber] : state_->subscribers) {
    if (subscriber.is_removed) continue;
    sample.gateways.emplace_back(subscriber.report).columns = subscriber.column_count();
  }
  for (const auto& [container, bytes] : state_->tracks.TakeBytes()) {
    sample.containers[container].bytes_out = rate(bytes);
  }
  for (const auto& [container, bytes] : window.gateway_bytes) {
    sample.containers[container].gateway_bytes = rate(bytes);
  }
  return sample;
}

}  // namespace tessera::worker
