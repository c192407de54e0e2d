#include "tests/unit/replication/rig.h"

#include <ctime>
#include <utility>

#include "common/geometry/keys.h"
#include "worker/replication/schema.h"

namespace tessera::replication {
namespace {

Duration CpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

std::string NameOf(WorkerId worker) { return "w" + std::to_string(Raw(worker)); }

client::RecordSchema ForClient(const google::protobuf::RepeatedPtrField<v1::FieldSchema>& fields) {
  client::RecordSchema record;
  for (const v1::FieldSchema& field : fields) {
    record.push_back({field.name(), static_cast<FieldType>(field.type()), field.size()});
  }
  return record;
}

}  // namespace

Rig::Rig(const Game& game, const v1::WorldSpec& spec, int worker_count, double region_size)
    : tick_hz_(spec.tick_hz()), geometry_(Geometry::Create(spec.geometry()).value()) {
  v1::Schema schema;
  worker::DescribeKindsAndEvents(game.declarations(), schema);
  schema.set_region_size(worker::RegionSizeOf(game.declarations(), region_size));
  schema_.tick_hz = tick_hz_;
  for (const v1::KindSchema& kind : schema.kinds()) {
    schema_.kinds.push_back({kind.name(), ForClient(kind.fields())});
  }
  for (const v1::EventSchema& event : schema.events()) {
    schema_.events.push_back({event.name(), ForClient(event.fields())});
  }
  interest_ =
      std::make_unique<gateway::Interest>(gateway::Interest::Options{tick_hz_, CpuTime}, schema);

  for (int made = 0; made < worker_count; ++made) {
    Worker& worker = *workers_.emplace_back(std::make_unique<Worker>());
    worker.id = WorkerId{workers_.size()};
    const worker::SimulationHost host{
        .mint_id = [this, &worker] { return MintedId(worker.id, Raw(worker.id), ++ids_minted_); },
        .clock = [] { return Duration{}; },
        .cpu_clock = CpuTime};
    worker.simulation = worker::Simulation::Create(game, spec, geometry_, host).value();
    worker.publisher =
        std::make_unique<worker::Publisher>(worker.simulation->world(), schema.region_size());
    Reopen(made);
  }
  for (std::uint32_t index = 0; index < geometry_.size(); ++index) {
    Open(index % workers_.size(), ContainerKey{index});
  }
  for (const v1::Batch& batch : workers_.front()->simulation->Seed(tick_)) {
    const auto owner = owners_.find(ContainerKey{batch.container()});
    Insert(owner != owners_.end() ? owner->second : 0, batch);
  }
}

std::map<EntityId, Truth> Rig::Truths() const {
  std::map<EntityId, Truth> truths;
  for (const auto& [container, owner] : owners_) {
    const ScopeKey scope = ScopeOf(container);
    const Worker& worker = *workers_[owner];
    worker.simulation->VisitEntities(container, [&](const worker::EntitySample& entity) {
      truths[entity.id] = {
          .kind = std::string(entity.kind),
          .scope = scope,
          .position = entity.position,
          .yaw_degrees = entity.yaw_degrees,
          .carrier = entity.carrier,
          .state = {reinterpret_cast<const char*>(entity.state.data()), entity.state.size()},
          .worker = NameOf(worker.id)};
      return true;
    });
  }
  return truths;
}

void Rig::VisitEntities(worker::EntityVisitor visit) const {
  for (const auto& [container, owner] : owners_) {
    workers_[owner]->simulation->VisitEntities(container, visit);
  }
}

Rig::Client& Rig::AddClient(const gateway::ViewSettings& settings) {
  return clients_.emplace_back(Client{interest_->AddViewer(), settings, client::View(schema_)});
}

WorkerId Rig::TakerOf(ContainerKey container) {
  const auto owner = owners_.find(container);
  return owner == owners_.end() ? kNoWorker : workers_[owner->second]->id;
}

void Rig::RunTick() {
  tick_ = Tick{Raw(tick_) + 1};
  std::vector<v1::Batch> parcels;
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    if (workers_[index] == nullptr) continue;
    for (v1::Batch& batch : RunTickOf(index)) parcels.push_back(std::move(batch));
  }
  for (const auto& [container, to] : std::exchange(moves_, {})) {
    if (owners_.at(container) != to) owners_.erase(container);
    Open(to, container);
  }
  for (v1::Batch& batch : parcels) {
    CountHop(batch);
    Insert(owners_.at(ContainerKey{batch.container()}), batch);
  }
}

std::vector<v1::Batch> Rig::RunTickOf(std::size_t index) {
  Worker& worker = *workers_[index];
  std::vector<v1::Batch> parcels = worker.simulation->RunTick(tick_, *this);
  worker.publisher->Publish();
  worker.feeds.push_back(worker.publisher->TakeFeed(worker.subscriber));
  for (const auto& [container, to] : moves_) {
    if (owners_.at(container) != index || to == index) continue;
    parcels.push_back(worker.simulation->HandOver(container));
    worker.simulation->Release(container);
  }
  return parcels;
}

bool Rig::Deliver(std::size_t index, std::size_t left) {
  if (workers_[index] == nullptr) return true;
  Worker& worker = *workers_[index];
  for (; worker.feeds.size() > left; worker.feeds.pop_front()) {
    const std::optional<v1::Feed>& feed = worker.feeds.front();
    if (feed && !interest_->OnFeed(worker.id, *feed).ok()) return false;
  }
  return true;
}

void Rig::BuildFrame() {
  interest_->BeginFrame(Instant(FromSeconds(static_cast<double>(Raw(tick_)) / tick_hz_)));
  for (Client& client : clients_) {
    interest_->Configure(client.viewer, client.settings);
    if (client.is_skipped) continue;
    client.section.clear();
    interest_->AppendView(client.viewer, client.section);
  }
  interest_->EndFrame();
  for (const auto& worker : workers_) {
    const auto news = worker ? interest_->TakeSubscriptions(worker->id) : std::nullopt;
    if (news) worker->publisher->OnSubscriptions(worker->subscriber, *news).IgnoreError();
  }
}

bool Rig::ApplyFrame() {
  return std::ranges::all_of(clients_, [](Client& client) {
    return client.is_skipped || client.view.Apply(client.section);
  });
}

bool Rig::Step(int ticks) {
  for (int done = 0; done < ticks; ++done) {
    RunTick();
    for (std::size_t index = 0; index < workers_.size(); ++index) {
      if (!Deliver(index)) return false;
    }
    BuildFrame();
    if (!ApplyFrame()) return false;
  }
  return true;
}

void Rig::Open(std::size_t index, ContainerKey container) {
  if (!owners_.emplace(container, index).second) return;
  worker::Simulation& simulation = *workers_[index]->simulation;
  simulation.Prepare(container);
  simulation.Open(container, {}).IgnoreError();  // Nothing saved, so none damaged.
}

void Rig::Insert(std::size_t index, const v1::Batch& batch) {
  Open(index, ContainerKey{batch.container()});
  workers_[index]->simulation->Insert(batch);
}

void Rig::Split(ContainerKey whole, std::size_t to) {
  const ContainerKey part = KeyOf(ContainerType::kPart, ++parts_made_);
  v1::Cuts cuts = CutsOf(whole);
  v1::Cut& cut = *cuts.add_cuts();
  cut.set_piece(Raw(whole));
  cut.set_part(Raw(part));
  Apply(cuts);
  Open(to, part);
}

void Rig::Merge(ContainerKey whole) {
  v1::Cuts cuts = CutsOf(whole);
  for (const v1::Cut& cut : cuts.cuts()) cuts.add_former_parts(cut.part());
  cuts.clear_cuts();
  Apply(cuts);
}

v1::Cuts Rig::CutsOf(ContainerKey whole) const {
  const v1::Cuts* known = geometry_.CutsOf(whole);
  v1::Cuts cuts = known != nullptr ? *known : v1::Cuts();
  cuts.set_whole(Raw(whole));
  return cuts;
}

void Rig::Apply(const v1::Cuts& cuts) {
  v1::ContainerEdit edit;
  *edit.mutable_cuts() = cuts;
  geometry_.Apply(std::array<const v1::ContainerEdit*, 1>{&edit}, /*whole=*/false);
  for (const auto& worker : workers_) {
    if (worker != nullptr) worker->simulation->OnGeometryChanged();
  }
}

void Rig::Reopen(std::size_t index) {
  Worker& worker = *workers_[index];
  worker.publisher->RemoveSubscriber(worker.subscriber);
  worker.subscriber = worker.publisher->AddSubscriber("gateway");
  worker.feeds.clear();
  interest_->OnWorkerOpened(worker.id, NameOf(worker.id));
}

void Rig::Kill(std::size_t index) {
  workers_[index].reset();
  std::erase_if(owners_, [&](const auto& entry) { return entry.second == index; });
}

}  // namespace tessera::replication
