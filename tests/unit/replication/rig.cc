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
  schema_.tick_hz = tick_hz_;
  for (const v1::KindSchema& kind : schema.kinds()) {
    schema_.kinds.push_back({kind.name(), ForClient(kind.fields())});
  }
  for (const v1::EventSchema& event : schema.events()) {
    schema_.events.push_back({event.name(), ForClient(event.fields())});
  }
  interest_ = std::make_unique<gateway::Interest>(
      gateway::Interest::Options{tick_hz_, region_size, CpuTime}, schema);

  for (int made = 0; made < worker_count; ++made) {
    Worker& worker = *workers_.emplace_back(std::make_unique<Worker>());
    worker.id = WorkerId{workers_.size()};
    const worker::SimulationHost host{
        .mint_id = [this, &worker] { return MintedId(worker.id, Raw(worker.id), ++ids_minted_); },
        .clock = [] { return Duration{}; },
        .cpu_clock = CpuTime};
    worker.simulation = worker::Simulation::Create(game, spec, geometry_, host).value();
    worker.publisher = std::make_unique<worker::Publisher>(worker.simulation->world(), region_size);
    worker.subscriber = worker.publisher->AddSubscriber("gateway");
    interest_->OnWorkerOpened(worker.id, NameOf(worker.id));
  }
  for (std::uint32_t index = 0; index < geometry_.size(); ++index) {
    v1::Batch empty;
    empty.set_container(index);
    Insert(index % workers_.size(), empty);
  }
  for (const v1::Batch& batch : workers_.front()->simulation->Seed(tick_)) {
    Insert(owners_.at(ContainerKey{batch.container()}), batch);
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
    v1::Batch empty;
    empty.set_container(Raw(container));
    Insert(to, empty);
  }
  for (v1::Batch& batch : parcels) {
    CountHop(batch);
    Insert(owners_.at(ContainerKey{batch.container()}), batch);
  }
}

std::vector<v1::Batch> Rig::RunTickOf(std::size_t index) {
  Worker& worker = *workers_[index];
  std::vector<v1::Batch> parcels = worker.simulation->RunTick(tick_, *this);
  for (const auto& [container, to] : moves_) {
    if (owners_.at(container) != index || to == index) continue;
    parcels.push_back(worker.simulation->HandOver(container));
    worker.simulation->Release(container);
  }
  worker.publisher->Publish();
  worker.feeds.push_back(worker.publisher->TakeFeed(worker.subscriber));
  return parcels;
}

bool Rig::Deliver(std::size_t index, std::size_t left) {
  if (workers_[index] == nullptr) return true;
  Worker& worker = *workers_[index];
  for (; worker.feeds.size() > left; worker.feeds.pop_front()) {
    if (!interest_->OnFeed(worker.id, worker.feeds.front()).ok()) return false;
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

void Rig::Insert(std::size_t index, const v1::Batch& batch) {
  const ContainerKey container{batch.container()};
  worker::Simulation& simulation = *workers_[index]->simulation;
  if (owners_.emplace(container, index).second) {
    simulation.Prepare(container);
    simulation.Open(container, {}).IgnoreError();  // Nothing saved, so none damaged.
  }
  simulation.Insert(batch);
}

void Rig::Kill(std::size_t index) {
  workers_[index].reset();
  std::erase_if(owners_, [&](const auto& entry) { return entry.second == index; });
}

}  // namespace tessera::replication
