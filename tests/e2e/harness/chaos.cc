#include "tests/e2e/harness/chaos.h"

#include <algorithm>
#include <csignal>
#include <functional>
#include <optional>
#include <thread>

#include "absl/strings/str_cat.h"
#include "common/process/exit_code.h"
#include "tests/e2e/harness/must.h"
#include "worker/include/tessera/random.h"

namespace tessera::e2e {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration kWatchPeriod = std::chrono::milliseconds(10);

// A place in the mesh, which one process after another fills.
struct Seat {
  std::function<Process&()> start;
  bool is_worker = false;
  // Null from a kill until the fault is over.
  Process* process = nullptr;
  std::optional<Instant> fault_ends;
};

class Chaos {
 public:
  Chaos(Mesh& mesh, const ChaosOptions& options)
      : mesh_(mesh), options_(options), random_(options.seed) {}

  ChaosReport Run() {
    StartSeats();
    const Ids ids = SettledIds();
    report_.entities = ids.size();
    for (int fault = 0; fault < options_.faults; ++fault) {
      Strike(seats_[random_.Below(seats_.size())]);
      const Instant next = Clock::now() + UpTo(options_.spacing);
      for (; Clock::now() < next; std::this_thread::sleep_for(kWatchPeriod)) Supervise();
    }
    if (SettledIds() != ids) throw std::runtime_error("the live ids have changed");
    if (mesh_.SavedIds() != ids) throw std::runtime_error("the saved ids have changed");
    return report_;
  }

 private:
  void StartSeats() {
    std::vector<std::string> addresses;
    for (int i = 0; i < options_.orchestrators; ++i) {
      Process& first = mesh_.LaunchOrchestrator(options_.workers);
      const Listeners listeners = ListenersOf(first);
      addresses.push_back(listeners.grpc);
      const auto start = [this, listeners]() -> Process& {
        return mesh_.LaunchOrchestrator(options_.workers, listeners);
      };
      seats_.push_back({.start = start, .process = &first});
    }
    mesh_.UseOrchestrators(addresses);
    for (int i = 1; i <= options_.workers; ++i) {
      const auto start = [this, i]() -> Process& {
        return mesh_.StartWorker(absl::StrCat("w", i));
      };
      seats_.push_back({.start = start, .is_worker = true, .process = &start()});
    }
  }

  Duration UpTo(Duration most) { return FromSeconds(random_.Uniform(0, ToSeconds(most))); }

  void Strike(Seat& seat) {
    if (seat.process == nullptr) seat.process = &seat.start();
    if (random_.Chance(0.5)) {
      std::exchange(seat.process, nullptr)->Kill();
      ++(seat.is_worker ? report_.worker_kills : report_.orchestrator_kills);
      seat.fault_ends = Clock::now() + UpTo(options_.spacing);
    } else {
      seat.process->Signal(SIGSTOP);
      ++(seat.is_worker ? report_.worker_pauses : report_.orchestrator_pauses);
      seat.fault_ends = Clock::now() + UpTo(2 * options_.spacing);
    }
  }

  // Ends the faults that are over, and replaces the processes that have ended.
  void Supervise() {
    for (Seat& seat : seats_) {
      if (seat.fault_ends && Clock::now() < *seat.fault_ends) continue;
      if (seat.fault_ends && seat.process != nullptr) seat.process->Signal(SIGCONT);
      seat.fault_ends.reset();
      if (seat.process != nullptr && seat.process->HasExited()) NoteExit(seat);
      if (seat.process == nullptr) seat.process = &seat.start();
    }
  }

  void NoteExit(Seat& seat) {
    Process& process = *std::exchange(seat.process, nullptr);
    const int code = process.AwaitExit();
    if (code != kExitRestart && !(seat.is_worker && code == kExitFenced)) {
      throw std::runtime_error(absl::StrCat("process ", process.pid(), " ended with ", code));
    }
    ++(seat.is_worker ? report_.fenced : report_.deposed);
  }

  bool HasSettled() {
    if (std::ranges::any_of(seats_, [](const Seat& seat) { return seat.fault_ends.has_value(); })) {
      return false;
    }
    const absl::StatusOr<State> state = mesh_.client().GetState();
    return state.ok() && IsSettled(*state, options_.workers);
  }

  // An audit that a late effect of the faults interrupts has no verdict, and is repeated.
  Ids SettledIds() {
    Outcome audit;
    Await("the mesh to settle and be audited", [&] {
      Supervise();
      if (HasSettled()) audit = mesh_.TryTessera({"audit", "--ids", "--json", "--timeout", "10"});
      return !audit.output.empty();
    });
    if (audit.code != 0) throw std::runtime_error(audit.errors);
    return IdsInAudit(audit.output);
  }

  Mesh& mesh_;
  const ChaosOptions options_;
  Random random_;
  std::vector<Seat> seats_;
  ChaosReport report_;
};

}  // namespace

ChaosReport RunChaos(Mesh& mesh, const ChaosOptions& options) { return Chaos(mesh, options).Run(); }

}  // namespace tessera::e2e
