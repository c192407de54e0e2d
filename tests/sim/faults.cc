#include "tests/sim/faults.h"

#include <array>

#include "absl/strings/str_format.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

Random& RandomOf(Cluster& cluster) { return cluster.timeline().random(); }

// As often within the timeouts as beyond them.
Duration AnyLength(Cluster& cluster) {
  return cluster.timeline().Between(20ms, RandomOf(cluster).Chance(0.5) ? 1s : kLongestFault);
}

// Sometimes one that has ended already, to which nothing more can happen.
WorkerProcess& AnyWorker(Cluster& cluster) {
  const std::vector<WorkerProcess*> live = cluster.LiveWorkers();
  return live.empty() ? *cluster.all_workers().back() : *live[RandomOf(cluster).Below(live.size())];
}

WorkerProcess& Victim(Cluster& cluster) {
  WorkerProcess& worker = AnyWorker(cluster);
  worker.harmed = true;
  return worker;
}

std::string AnyContainer(Cluster& cluster) {
  const auto index = static_cast<std::uint32_t>(RandomOf(cluster).Below(cluster.geometry().size()));
  return cluster.geometry().IdOf(ContainerKey{index});
}

// In one direction, the other, or both.
void Cut(Cluster& cluster, const Process& a, const Process& b, Duration length) {
  const std::uint64_t ways = RandomOf(cluster).Below(3);
  if (ways != 0) cluster.network().Cut(a, b, length);
  if (ways != 1) cluster.network().Cut(b, a, length);
}

void KillWorker(Cluster& cluster) { AnyWorker(cluster).Kill(); }
void LoseMachine(Cluster& cluster) { AnyWorker(cluster).Kill(/*silently=*/true); }
void HangWorker(Cluster& cluster) { AnyWorker(cluster).Hang(AnyLength(cluster)); }

void PauseWorker(Cluster& cluster) {
  WorkerProcess& worker = Victim(cluster);
  worker.Pause(AnyLength(cluster));
}

// Often in the middle of the first one's recovery.
void KillTwoWorkers(Cluster& cluster) {
  KillWorker(cluster);
  cluster.timeline().After(cluster.timeline().Between(0s, 80ms),
                           [&cluster] { KillWorker(cluster); });
}

void KillEverything(Cluster& cluster) {
  for (WorkerProcess* worker : cluster.LiveWorkers()) worker->Kill();
  cluster.leader().Kill();
}

void CutWorkerFromOrchestrator(Cluster& cluster) {
  const WorkerProcess& worker = Victim(cluster);
  Cut(cluster, worker, cluster.leader(), AnyLength(cluster));
}

void CutTwoWorkersApart(Cluster& cluster) {
  const WorkerProcess& first = AnyWorker(cluster);
  const WorkerProcess& second = AnyWorker(cluster);
  if (&first != &second) Cut(cluster, first, second, AnyLength(cluster));
}

void IsolateOrchestrator(Cluster& cluster) {
  cluster.network().Isolate(cluster.leader(), AnyLength(cluster));
}

void KillOrchestrator(Cluster& cluster) {
  cluster.orchestrator_downtime = AnyLength(cluster) / 2;
  RandomOf(cluster).Chance(0.5) ? cluster.leader().Kill() : cluster.leader().KillDuringSave();
}

void PauseOrchestrator(Cluster& cluster) { cluster.leader().Pause(AnyLength(cluster)); }

void FailOver(Cluster& cluster) {
  if (RandomOf(cluster).Chance(0.5)) PauseOrchestrator(cluster);
  cluster.orchestrator_downtime = 100ms;
  cluster.FailOver(AnyLength(cluster));
}

void DelayMessages(Cluster& cluster) {
  const Duration most = cluster.timeline().Between(10ms, 200ms);
  cluster.network().Delay(most, AnyLength(cluster));
}

void ResetStreams(Cluster& cluster) {
  const Process& orchestrator = cluster.leader();
  cluster.network().ResetStreamsOf(RandomOf(cluster).Chance(0.7) ? AnyWorker(cluster)
                                                                 : orchestrator);
}

void SkewClock(Cluster& cluster) {
  Process& orchestrator = cluster.leader();
  Process& process = RandomOf(cluster).Chance(0.7) ? AnyWorker(cluster) : orchestrator;
  process.Skew(RandomOf(cluster).Uniform(0.9, 1.1));
  cluster.timeline().After(AnyLength(cluster), [&process] { process.Skew(1); });
}

template <Disk::Trouble kTrouble>
void TroubleStore(Cluster& cluster) {
  cluster.disk().Inflict(kTrouble, AnyLength(cluster));
}

void MoveContainer(Cluster& cluster) {
  v1::MoveRequest request;
  request.set_container(AnyContainer(cluster));
  request.set_worker(AnyWorker(cluster).name());
  cluster.Ask<v1::MoveResponse>(request);
}

void KillDuringMove(Cluster& cluster) {
  MoveContainer(cluster);
  cluster.timeline().After(cluster.timeline().Between(5ms, 200ms),
                           [&cluster] { KillWorker(cluster); });
}

void HoldContainer(Cluster& cluster) {
  v1::HoldRequest request;
  request.set_container(AnyContainer(cluster));
  request.set_seconds(ToSeconds(AnyLength(cluster)));
  cluster.Ask<v1::HoldResponse>(request);
}

void SignalWorker(Cluster& cluster) { AnyWorker(cluster).Drain(); }

void DrainWorker(Cluster& cluster) {
  v1::DrainRequest request;
  request.set_worker(AnyWorker(cluster).name());
  cluster.Ask<v1::DrainResponse>(request);
}

// The supervisor then starts it again.
void StopWorld(Cluster& cluster) { cluster.Ask<v1::StopResponse>(v1::StopRequest()); }

void ChangeGeometry(Cluster& cluster) {
  const int cells = 1 + static_cast<int>(RandomOf(cluster).Below(4));
  cluster.Reconfigure({absl::StrFormat("grid.cells=[%d,1,3]", cells),
                       absl::StrFormat("grid.cell_size=[%f,10,10]", 30.0 / cells)});
}

void DeadenStreams(Cluster& cluster) {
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
    {"signal a worker", SignalWorker},
    {"drain a worker", DrainWorker},
    {"stop the world", StopWorld},
    {"change the geometry", ChangeGeometry},
});

}  // namespace

std::span<const Fault> AllFaults() { return kFaults; }

}  // namespace tessera::sim
