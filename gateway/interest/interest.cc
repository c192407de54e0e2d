#include "gateway/interest/interest.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "gateway/interest/mirror.h"
#include "gateway/interest/viewer.h"

namespace tessera::gateway {
namespace {

// A worker whose stream is open.
struct Worker {
  std::string name;
  // Whether each region is watched, of those that it has yet to be told about.
  absl::btree_map<RegionKey, bool> untold;
  std::size_t viewers_told = 0;
};

void Describe(const RegionKey& key, v1::Region& region) {
  region.set_scope(Raw(key.scope));
  region.set_x(key.x);
  region.set_y(key.y);
  region.set_z(key.z);
}

std::shared_ptr<const std::string> ItemOf(const std::map<WorkerId, Worker>& workers) {
  std::string item;
  client::ByteWriter writer(item);
  writer.Fixed(client::ViewItem::kWorkers);
  writer.Varint(workers.size());
  for (const auto& [id, worker] : workers) {
    writer.Varint(Raw(id));
    writer.String(worker.name);
  }
  return std::make_shared<const std::string>(std::move(item));
}

}  // namespace

struct Interest::State {
  State(Options options, v1::Schema schema)
      : options(std::move(options)), schema(std::move(schema)) {}

  Duration Now() const { return options.clock ? options.clock() : Duration{}; }

  Viewer* Find(ViewerId id) const {
    return Raw(id) < viewers.size() ? viewers[Raw(id)].get() : nullptr;
  }

  void ShareWatchChanges() {
    for (const auto& [key, is_watched] : stage.TakeWatchChanges()) {
      for (auto& [id, worker] : workers) worker.untold[key] = is_watched;
    }
  }

  const Options options;
  const v1::Schema schema;
  InterestCounters counters;
  Stage stage{RegionGrid(options.region_size), schema, options.tick_hz, counters};
  Mirror mirror{stage, schema, options.tick_hz, counters};

  std::map<WorkerId, Worker> workers;
  std::shared_ptr<const std::string> workers_item = ItemOf(workers);
  std::vector<std::unique_ptr<Viewer>> viewers;
  std::vector<ViewerId> free_viewers;
  Duration assembly_began{};
};

Interest::Interest(Options options, const v1::Schema& schema)
    : state_(std::make_unique<State>(std::move(options), schema)) {}

Interest::~Interest() = default;

void Interest::OnWorkerOpened(WorkerId worker, std::string name) {
  OnWorkerLost(worker);
  state_->ShareWatchChanges();
  Worker& opened = state_->workers[worker];
  opened.name = std::move(name);
  for (const RegionKey& key : state_->stage.Watched()) opened.untold[key] = true;
  state_->workers_item = ItemOf(state_->workers);
}

void Interest::OnWorkerLost(WorkerId worker) {
  if (state_->workers.erase(worker) == 0) return;
  state_->mirror.OnWorkerLost(worker);
  state_->workers_item = ItemOf(state_->workers);
}

absl::Status Interest::OnFeed(WorkerId worker, const v1::Feed& feed) {
  if (!state_->workers.contains(worker)) {
    return absl::FailedPreconditionError("a feed came from a worker whose stream is not open");
  }
  const Duration start = state_->Now();
  const bool is_sound = state_->mirror.Apply(worker, Tick{feed.tick()}, feed.blocks());
  state_->counters.feed_bytes += feed.blocks().size();
  state_->counters.mirror_time += state_->Now() - start;
  if (is_sound) return absl::OkStatus();
  OnWorkerLost(worker);
  return absl::InvalidArgumentError("a worker's feed is malformed, or is of another schema");
}

std::optional<v1::Subscriptions> Interest::TakeSubscriptions(WorkerId worker) {
  state_->ShareWatchChanges();
  const auto found = state_->workers.find(worker);
  if (found == state_->workers.end()) return std::nullopt;
  Worker& told = found->second;
  const std::size_t viewers = state_->counters.placed_viewers;
  if (told.untold.empty() && told.viewers_told == viewers) return std::nullopt;
  v1::Subscriptions subscriptions;
  subscriptions.set_viewers(told.viewers_told = viewers);
  for (const auto& [key, is_watched] : std::exchange(told.untold, {})) {
    Describe(key, is_watched ? *subscriptions.add_added() : *subscriptions.add_removed());
  }
  return subscriptions;
}

ViewerId Interest::AddViewer() {
  State& state = *state_;
  if (state.free_viewers.empty()) {
    state.free_viewers.push_back(static_cast<ViewerId>(state.viewers.size()));
    state.viewers.emplace_back();
  }
  const ViewerId id = state.free_viewers.back();
  state.free_viewers.pop_back();
  state.viewers[Raw(id)] = std::make_unique<Viewer>(state.stage, state.counters);
  ++state.counters.viewers;
  return id;
}

void Interest::RemoveViewer(ViewerId viewer) {
  if (state_->Find(viewer) == nullptr) return;
  state_->viewers[Raw(viewer)].reset();
  state_->free_viewers.push_back(viewer);
  --state_->counters.viewers;
}

void Interest::Configure(ViewerId viewer, const ViewSettings& settings) {
  if (Viewer* found = state_->Find(viewer)) found->Configure(settings);
}

void Interest::BeginFrame(Instant now) {
  const Duration start = state_->Now();
  state_->ShareWatchChanges();
  state_->mirror.UpdateStage(now);
  state_->assembly_began = state_->Now();
  state_->counters.encode_time += state_->assembly_began - start;
}

void Interest::AppendView(ViewerId viewer, std::string& frame) {
  if (Viewer* found = state_->Find(viewer)) found->AppendSection(state_->workers_item, frame);
}

void Interest::EndFrame() {
  state_->counters.assemble_time += state_->Now() - state_->assembly_began;
}

bool Interest::HasShown(ViewerId viewer, EntityId entity) const {
  const Viewer* found = state_->Find(viewer);
  if (found == nullptr) return false;
  const Seat* seat = state_->mirror.SeatOf(entity);
  if (seat != nullptr &&
      found->HasShown({seat->region->key(), seat->since, std::numeric_limits<Version>::max()})) {
    return true;
  }
  return std::ranges::any_of(state_->stage.PastStaysOf(entity),
                             [&](const Stay& stay) { return found->HasShown(stay); });
}

InterestCounters Interest::Counters() const { return state_->counters; }

}  // namespace tessera::gateway
