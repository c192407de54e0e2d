#include "tests/sim/faults.h"

#include <array>

#include "testing/cluster/cuts.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

Random& RandomOf(CheckedCluster& cluster) { return cluster.timeline().random(); }

// As often within the timeouts as beyond them.
Duration AnyLength(CheckedCluster& cluster) {
  return cluster.timeline().Between(20ms, RandomOf(cluster).Chance(0.5) ? 1s : kLongestFault);
}

// Sometimes one that has ended already, to which nothing more can happen.
WorkerProcess& AnyWorker(CheckedCluster& cluster) {
  const std::vector<WorkerProcess*> live = cluster.LiveWorkers();
  return live.empty() ? *cluster.all_workers().back() : *live[RandomOf(cluster).Below(live.size())];
}

WorkerProcess& Victim(CheckedCluster& cluster) {
  WorkerProcess& worker = AnyWorker(cluster);
  worker.harmed = true;
  return worker;
}

// One that is being simulated, whatever its type; or no container's id, if none is.
std::string AnyContainer(CheckedCluster& cluster) {
  const std::vector<std::string> containers = cluster.OpenContainers();
  return containers.empty() ? "" : containers[RandomOf(cluster).Below(containers.size())];
}

// In one direction, the other, or both.
void Cut(CheckedCluster& cluster, const Process& a, const Process& b, Duration length) {
  const std::uint64_t ways = RandomOf(cluster).Below(3);
  if (ways != 0) cluster.network().Cut(a, b, length);
  if (ways != 1) cluster.network().Cut(b, a, length);
}

void KillWorker(CheckedCluster& cluster) { AnyWorker(cluster).Kill(); }
void LoseMachine(CheckedCluster& cluster) { AnyWorker(cluster).Kill(/*silently=*/true); }
void HangWorker(CheckedCluster& cluster) { AnyWorker(cluster).Hang(AnyLength(cluster)); }

void PauseWorker(CheckedCluster& cluster) {
  WorkerProcess& worker = Victim(cluster);
  worker.Pause(AnyLength(cluster));
}

// Often in the middle of the first one's recovery.
void KillTwoWorkers(CheckedCluster& cluster) {
  KillWorker(cluster);
  cluster.timeline().After(cluster.timeline().Between(0s, 80ms),
                           [&cluster] { KillWorker(cluster); });
}

void KillEverything(CheckedCluster& cluster) {
  for (WorkerProcess* worker : cluster.LiveWorkers()) worker->Kill();
  cluster.leader().Kill();
}

void CutWorkerFromOrchestrator(CheckedCluster& cluster) {
  const WorkerProcess& worker = Victim(cluster);
  Cut(cluster, worker, cluster.leader(), AnyLength(cluster));
}

void CutTwoWorkersApart(CheckedCluster& cluster) {
  const WorkerProcess& first = AnyWorker(cluster);
  const WorkerProcess& second = AnyWorker(cluster);
  if (&first != &second) Cut(cluster, first, second, AnyLength(cluster));
}

void IsolateOrchestrator(CheckedCluster& cluster) {
  cluster.network().Isolate(cluster.leader(), AnyLength(cluster));
}

void KillOrchestrator(CheckedCluster& cluster) {
  cluster.orchestrator_downtime = AnyLength(cluster) / 2;
  RandomOf(cluster).Chance(0.5) ? cluster.leader().Kill() : cluster.leader().KillDuringSave();
}

void PauseOrchestrator(CheckedCluster& cluster) { cluster.leader().Pause(AnyLength(cluster)); }

void FailOver(CheckedCluster& cluster) {
  if (RandomOf(cluster).Chance(0.5)) PauseOrchestrator(cluster);
  cluster.orchestrator_downtime = 100ms;
  cluster.FailOver(AnyLength(cluster));
}

void DelayMessages(CheckedCluster& cluster) {
  const Duration most = cluster.timeline().Between(10ms, 200ms);
  cluster.network().Delay(most, AnyLength(cluster));
}

void ResetStreams(CheckedCluster& cluster) {
  const Process& orchestrator = cluster.leader();
  cluster.network().ResetStreamsOf(RandomOf(cluster).Chance(0.7) ? AnyWorker(cluster)
                                                                 : orchestrator);
}

void SkewClock(CheckedCluster& cluster) {
  Process& orchestrator = cluster.leader();
  Process& process = RandomOf(cluster).Chance(0.7) ? AnyWorker(cluster) : orchestrator;
  process.Skew(RandomOf(cluster).Uniform(0.9, 1.1));
  cluster.timeline().After(AnyLength(cluster), [&process] { process.Skew(1); });
}

template <Disk::Trouble kTrouble>
void TroubleStore(CheckedCluster& cluster) {
  cluster.disk().Inflict(kTrouble, AnyLength(cluster));
}

void MoveContainer(CheckedCluster& cluster) {
  v1::MoveRequest request;
  request.set_container(AnyContainer(cluster));
  request.set_worker(AnyWorker(cluster).name());
  cluster.Ask<v1::MoveResponse>(request);
}

void KillDuringMove(CheckedCluster& cluster) {
  MoveContainer(cluster);
  cluster.timeline().After(cluster.timeline().Between(5ms, 200ms),
                           [&cluster] { KillWorker(cluster); });
}

void HoldContainer(CheckedCluster& cluster) {
  v1::HoldRequest request;
  request.set_container(AnyContainer(cluster));
  request.set_seconds(ToSeconds(AnyLength(cluster)));
  cluster.Ask<v1::HoldResponse>(request);
}

// Several at once, so that commands also meet cuts that they were not made for.
void SplitAndMerge(CheckedCluster& cluster) {
  if (!cluster.leader().is_alive()) return;
  Random& random = RandomOf(cluster);
  for (int turn = 0; turn < 4; ++turn) {
    const Geometry& geometry = cluster.leader().core()->geometry();
    const std::optional<ContainerKey> container = geometry.Find(AnyContainer(cluster));
    if (!container) continue;
    const std::vector<ContainerKey> pieces = geometry.PiecesOf(*container);
    if (pieces.size() > 1 && random.Chance(0.5)) {
      cluster.Commit(store::command::Merge{pieces[1 + random.Below(pieces.size() - 1)]});
      continue;
    }
    const int axis = random.Chance(0.5) ? 0 : 2;
    const double share = random.Uniform(0.1, 0.9);
    cluster.Commit(CutAcross(geometry, *container, axis, share, AnyWorker(cluster).id()));
  }
}

void KillDuringSplit(CheckedCluster& cluster) {
  SplitAndMerge(cluster);
  cluster.timeline().After(cluster.timeline().Between(5ms, 200ms),
                           [&cluster] { KillWorker(cluster); });
}

void SignalWorker(CheckedCluster& cluster) { AnyWorker(cluster).Drain(); }

void DrainWorker(CheckedCluster& cluster) {
  v1::DrainRequest request;
  request.set_worker(AnyWorker(cluster).name());
  cluster.Ask<v1::DrainResponse>(request);
}

// The supervisor then starts it again.
void StopWorld(CheckedCluster& cluster) { cluster.Ask<v1::StopResponse>(v1::StopRequest()); }

void ChangeGeometry(CheckedCluster& cluster) {
  const std::vector<std::string> overrides = cluster.workload().AnotherGeometry(RandomOf(cluster));
  if (!overrides.empty()) cluster.Reconfigure(overrides);
}

void DeadenStreams(CheckedCluster& cluster) {
  cluster.network().DeadenStreamsOf(Victim(cluster), kLongestFault);
}

constexpr auto kFaults = std::to_array<Fault>({
    {"kill a worker", KillWorker},
    {"lose a machine", LoseMachine},
    {"kill two workers", KillTwoWorkers},
    {"kill during a move", KillDuringMove},
    {"kill everything", KillEverything},
    {"pause a worker", PauseWorker},
    {"hang a worker", HangWorker},
    {"cut a worker from the orchestrator", CutWorkerFromOrchestrator},
    {"cut two workers apart", CutTwoWorkersApart},
    {"isolate the orchestrator", IsolateOrchestrator},
    {"kill the orchestrator", KillOrchestrator},
    {"pause the orchestrator", PauseOrchestrator},
    {"fail over", FailOver},
    {"delay messages", DelayMessages},
    {"reset streams", ResetStreams},
    {"deaden streams", DeadenStreams},
    {"skew a clock", SkewClock},
    {"take the store away", TroubleStore<Disk::Trouble::kOutage>},
    {"fail statements", TroubleStore<Disk::Trouble::kErrors>},
    {"hide the outcome of commits", TroubleStore<Disk::Trouble::kUnknownCommits>},
    {"move a container", MoveContainer},
    {"hold a container", HoldContainer},
    {"split and merge", SplitAndMerge},
    {"kill during a split", KillDuringSplit},
    {"signal a worker", SignalWorker},
    {"drain a worker", DrainWorker},
    {"stop the world", StopWorld},
    {"change the geometry", ChangeGeometry},
});

}  // namespace

std::span<const Fault> AllFaults() { return kFaults; }

}  // namespace tessera::sim
