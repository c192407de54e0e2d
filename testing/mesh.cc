// The public face of the harness.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status.h"
#include "common/suggest.h"
#include "orchestrator/api/state_json.h"
#include "tessera/testing.h"
#include "testing/cluster/cuts.h"
#include "testing/entity_lists.h"
#include "testing/lockstep_cluster.h"

namespace tessera::testing {
namespace {

GameFactory CopiesOf(const Game& game) {
  return [game] { return game; };
}

// The latest process runs the latest build.
const std::vector<internal::KindDeclaration>& KindsOf(const sim::LockstepCluster& cluster) {
  return cluster.all_workers().back()->game().declarations().kinds;
}

const internal::KindDeclaration& KindNamed(const sim::LockstepCluster& cluster,
                                           const std::string& name) {
  std::vector<std::string> names;
  for (const internal::KindDeclaration& kind : KindsOf(cluster)) {
    if (kind.name == name) return kind;
    names.push_back(kind.name);
  }
  throw Error(absl::StrCat("the game has no kind \"", name, "\"", DidYouMean(name, names)));
}

absl::Status RequestMove(sim::LockstepCluster& cluster, const std::string& container,
                         const std::string& worker) {
  v1::MoveRequest request;
  request.set_container(container);
  request.set_worker(cluster.WorkerNamed(worker).name());
  return cluster.Request<v1::MoveResponse>(request);
}

void ThrowIfRefused(const absl::Status& status) {
  if (!status.ok()) throw Error(MessageOf(status));
}

void Commit(sim::LockstepCluster& cluster, const store::Command& command) {
  cluster.Commit(command);
  cluster.Settle();
  // Entities cross at the end of a tick.
  cluster.Step();
}

}  // namespace

Mesh::Mesh(const Game& game, const MeshOptions& options) : Mesh(CopiesOf(game), options) {}

Mesh::Mesh(GameFactory make_game, const MeshOptions& options)
    : cluster_(std::make_unique<sim::LockstepCluster>(std::move(make_game), options)) {}

Mesh::Mesh(Mesh&& other) noexcept = default;
Mesh& Mesh::operator=(Mesh&& other) noexcept = default;
Mesh::~Mesh() = default;

Tick Mesh::tick() const { return cluster_->core().clock().TickAt(cluster_->leader().Now()); }

void Mesh::Step(std::uint64_t ticks) {
  for (std::uint64_t done = 0; done < ticks; ++done) cluster_->Step();
}

void Mesh::StepTo(Tick tick) {
  if (tick < this->tick()) {
    throw Error(absl::StrCat("tick ", Raw(tick), " is past: the mesh is at ", Raw(this->tick())));
  }
  Step(Raw(tick) - Raw(this->tick()));
}

bool Mesh::RunUntil(const std::function<bool()>& condition, std::uint64_t max_ticks) {
  for (std::uint64_t done = 0; !condition(); ++done) {
    if (done == max_ticks) return false;
    Step();
  }
  return true;
}

std::string Mesh::NameOf(std::size_t kind) const {
  const std::vector<internal::KindDeclaration>& kinds = KindsOf(*cluster_);
  if (kind >= kinds.size()) throw Error("that kind's handle is from another game");
  return kinds[kind].name;
}

std::vector<RawEntity> Mesh::List(Source source, const std::string& kind,
                                  std::size_t state_size) const {
  const internal::KindDeclaration& declared = KindNamed(*cluster_, kind);
  if (declared.state_size != state_size) {
    throw Error(absl::StrCat("the state of kind \"", kind, "\" has ", declared.state_size,
                             " bytes, and the type asked for has ", state_size));
  }
  return source == Source::kLive ? ListLive(*cluster_, declared) : ListSaved(*cluster_, declared);
}

std::vector<std::string> Mesh::Workers() const { return cluster_->WorkerNames(); }

std::vector<std::string> Mesh::Containers() const { return cluster_->OpenContainers(); }

std::string Mesh::OwnerOf(const std::string& container) const {
  const ContainerKey key = cluster_->ContainerNamed(container);
  for (const sim::WorkerProcess* worker : cluster_->LiveWorkers()) {
    if (std::ranges::count(worker->OpenContainers(), key) > 0) return worker->name();
  }
  return "";
}

std::string Mesh::Telemetry(const std::string& worker) const {
  return cluster_->WorkerNamed(worker).telemetry();
}

std::string Mesh::State() const {
  return orchestrator::StateJson(cluster_->core(), cluster_->leader().Now());
}

Client& Mesh::Connect(const std::string& character, const ClientOptions& options) {
  return cluster_->Connect(character, options);
}

void Mesh::KillGateway(const std::string& gateway) { cluster_->GatewayNamed(gateway).Kill(); }
void Mesh::DrainGateway(const std::string& gateway) { cluster_->GatewayNamed(gateway).Drain(); }

void Mesh::Move(const std::string& container, const std::string& worker) {
  Settle();
  ThrowIfRefused(RequestMove(*cluster_, container, worker));
  Settle();
  if (OwnerOf(container) != worker) {
    throw Error(absl::StrCat("the move of ", container, " to ", worker, " was called off"));
  }
}

bool Mesh::StartMove(const std::string& container, const std::string& worker) {
  const absl::Status status = RequestMove(*cluster_, container, worker);
  if (!absl::IsFailedPrecondition(status)) ThrowIfRefused(status);
  return status.ok();
}

std::string Mesh::Split(const std::string& container, const std::string& worker) {
  const sim::WorkerProcess& owner = cluster_->WorkerNamed(worker);
  if (!owner.game().declarations().allows_splitting) {
    throw Error("the game does not allow splitting: call AllowSplitting");
  }
  Settle();
  const ContainerKey key = cluster_->ContainerNamed(container);
  const Geometry before = cluster_->core().geometry();
  const Vec3 size = before.BoxOf(key).size;
  Commit(*cluster_, sim::CutAcross(before, key, size.z > size.x ? 2 : 0, 0.5, owner.id()));
  const Geometry& after = cluster_->core().geometry();
  if (after.PiecesOf(key).size() <= before.PiecesOf(key).size()) {
    throw Error(absl::StrCat(container, " cannot be split"));
  }
  return after.IdOf(after.PiecesOf(key).back());
}

void Mesh::Merge(const std::string& container) {
  const std::vector<ContainerKey> pieces =
      cluster_->core().geometry().PiecesOf(cluster_->ContainerNamed(container));
  if (pieces.size() > 1) Commit(*cluster_, store::command::Merge{pieces[1]});
}

void Mesh::Kill(const std::string& worker) {
  sim::WorkerProcess& victim = cluster_->WorkerNamed(worker);
  victim.Kill();
  cluster_->StartWorker(victim.name());
  Settle();
}

void Mesh::Drain(const std::string& worker) {
  const sim::WorkerProcess& leaver = cluster_->WorkerNamed(worker);
  v1::DrainRequest request;
  request.set_worker(worker);
  ThrowIfRefused(cluster_->Request<v1::DrainResponse>(request));
  cluster_->StepUntil([&] { return !leaver.is_alive(); }, "drain " + worker);
  Settle();
}

std::string Mesh::AddWorker() {
  std::string name = cluster_->AddWorker();
  Settle();
  return name;
}

void Mesh::Restart() { cluster_->Restart(nullptr); }
void Mesh::Restart(const Game& game) { Restart(CopiesOf(game)); }
void Mesh::Restart(GameFactory make_game) { cluster_->Restart(std::move(make_game)); }

void Mesh::Settle() { cluster_->Settle(); }

}  // namespace tessera::testing
