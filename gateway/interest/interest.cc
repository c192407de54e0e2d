#include "gateway/interest/interest.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "gateway/interest/feed_reader.h"
#include "gateway/interest/viewer.h"

namespace tessera::gateway {
namespace {

// A worker whose stream is open.
struct Worker {
  std::string name;
  Stage::WatchChanges untold;
  std::size_t viewers_told = 0;
  // See v1::Feed.
  std::uint64_t answered = 0;
};

void Describe(const ColumnKey& key, v1::Column& column) {
  column.set_scope(Raw(key.scope));
  column.set_x(key.x);
  column.set_y(key.y);
  column.set_z(key.z);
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

  std::uint64_t AnsweredByAll() const {
    std::uint64_t answered = workers.empty() ? 0 : stage.last_request();
    for (const auto& [id, worker] : workers) answered = std::min(answered, worker.answered);
    return answered;
  }

  const Options options;
  const v1::Schema schema;
  InterestCounters counters;
  Stage stage{schema, options.tick_hz, counters};
  Mirror mirror{stage, options.tick_hz, counters};

  std::map<WorkerId, Worker> workers;
  Viewer::Shared shared{stage, counters, ItemOf(workers)};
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
  for (const ColumnKey& key : state_->stage.Watched()) opened.untold[key] = true;
  state_->shared.workers = ItemOf(state_->workers);
}

void Interest::OnWorkerLost(WorkerId worker) {
  if (state_->workers.erase(worker) == 0) return;
  state_->mirror.OnWorkerLost(worker);
  state_->shared.workers = ItemOf(state_->workers);
}

absl::Status Interest::OnFeed(WorkerId worker, const v1::Feed& feed) {
  const auto found = state_->workers.find(worker);
  if (found == state_->workers.end()) {
    return absl::FailedPreconditionError("a feed came from a worker whose stream is not open");
  }
  const Duration start = state_->Now();
  const bool is_sound = ReadFeed(worker, feed, state_->schema, state_->mirror);
  found->second.answered = std::max(found->second.answered, feed.answered());
  state_->counters.feed_bytes += feed.courses().size() + feed.entries().size();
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
  told.viewers_told = viewers;
  subscriptions.set_viewers(viewers);
  subscriptions.set_request(state_->stage.last_request());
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
  state.viewers[Raw(id)] = std::make_unique<Viewer>(state.shared);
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
  state_->shared.answered = state_->AnsweredByAll();
  state_->assembly_began = state_->Now();
  state_->counters.encode_time += state_->assembly_began - start;
}

void Interest::AppendView(ViewerId viewer, std::string& frame) {
  if (Viewer* found = state_->Find(viewer)) frame.append(found->WriteSection());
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
  return std::ranges::any_of(state_->stage.past_stays().Of(entity),
                             [&](const Stay& stay) { return found->HasShown(stay); });
}

bool Interest::IsFilled(ViewerId viewer) const {
  const Viewer* found = state_->Find(viewer);
  return found != nullptr && found->IsFilled();
}

InterestCounters Interest::Counters() const { return state_->counters; }

}  // namespace tessera::gateway
