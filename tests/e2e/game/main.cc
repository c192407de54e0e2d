// The trial game: walkers that bounce about a square, and settings that make it misbehave.
//
// Kinds are declared before settings are known, so TRIAL_BUILD chooses which build this stands for:
// "newer" has the second version of a beacon's state, and "lesser" knows no beacons.
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "tessera/tessera.h"
#include "tests/e2e/game/tick_board.h"

namespace tessera::e2e {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kFrame = std::chrono::milliseconds(5);
constexpr int kBeacons = 16;
constexpr int kBeaconStoreys = 3;
constexpr double kStoreyMetres = 2.5;

struct Walker {
  Vec3 velocity;
  std::size_t number;
};

struct FirstBeacon {
  int storeys;
};

struct Beacon {
  double metres;
};

struct Settings {
  explicit Settings(Game& game)
      : walkers(game.AddSetting<int>("walkers", 2000)),
        span(game.AddSetting<double>("span", 1600)),
        speed(game.AddSetting<double>("speed", 20)),
        fault(game.AddSetting<std::string>("fault", "")),
        fault_container(game.AddSetting<std::string>("fault_container", "")),
        fault_file(game.AddSetting<std::string>("fault_file", "")),
        content_file(game.AddSetting<std::string>("content_file", "")),
        held_container(game.AddSetting<std::string>("held_container", "")),
        tick_board(game.AddSetting<std::string>("tick_board", "")),
        own_loop(game.AddSetting<bool>("own_loop", false)) {}

  Setting<int> walkers;
  // The side of the square, from the origin.
  Setting<double> span;
  Setting<double> speed;
  // "segfault", "exception" or "hang": in that container's tick, while that file exists.
  Setting<std::string> fault;
  Setting<std::string> fault_container;
  Setting<std::string> fault_file;
  // If set, containers are prepared on other threads, which wait for this file.
  Setting<std::string> content_file;
  Setting<std::string> held_container;
  Setting<std::string> tick_board;
  // Steps at an engine's frame rate, without the worker's own wait.
  Setting<bool> own_loop;
};

// A null pointer would be for the compiler or a sanitizer to catch first.
void WriteToForbiddenMemory() {
  void* page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<volatile char*>(page) = 0;
}

class TrialGame {
 public:
  explicit TrialGame(const std::string& build) {
    if (build == "newer") {
      const auto migrate = [](const OldState& old) -> std::optional<Beacon> {
        const std::optional<FirstBeacon> first = old.As<FirstBeacon>();
        return first ? std::optional(Beacon{first->storeys * kStoreyMetres}) : std::nullopt;
      };
      beacon_ = game_.AddKind<Beacon>("beacon", {.version = 2, .migrate = migrate});
    } else if (build != "lesser") {
      first_beacon_ = game_.AddKind<FirstBeacon>("beacon");
    }
    game_.OnSeed([this](Seeder& seeder) { Seed(seeder); });
    game_.OnPrepare([this](const ContainerInfo&, const Ready& ready) { Prepare(ready); });
    game_.OnTick([this](Container& container) { Tick(container); });
  }

  int Run(int argc, char** argv) {
    Worker worker(game_, argc, argv);
    while (worker.Step()) {
      if (*settings_.own_loop) {
        std::this_thread::sleep_until(std::min(worker.next_step(), Clock::now() + kFrame));
      } else {
        worker.WaitForNextStep();
      }
    }
    return worker.exit_status();
  }

 private:
  void Seed(Seeder& seeder) const {
    Random random(1);
    const auto anywhere = [&] {
      return Vec3{random.Uniform(0, *settings_.span), 0, random.Uniform(0, *settings_.span)};
    };
    for (int number = 0; number < *settings_.walkers; ++number) {
      const Vec3 heading{random.Uniform(-1, 1), 0, random.Uniform(-1, 1)};
      seeder.Spawn(walker_, anywhere(),
                   {heading * *settings_.speed, static_cast<std::size_t>(number)});
    }
    if (!first_beacon_) return;
    for (int i = 0; i < kBeacons; ++i) seeder.Spawn(*first_beacon_, anywhere(), {kBeaconStoreys});
  }

  void Prepare(const Ready& ready) {
    if (settings_.content_file->empty()) return ready.Signal();
    loaders_.emplace_back([ready, file = *settings_.content_file](const std::stop_token& stop) {
      while (!stop.stop_requested() && !std::filesystem::exists(file)) {
        std::this_thread::sleep_for(10 * kFrame);
      }
      ready.Signal();
    });
  }

  void Tick(Container& container) {
    if (container.id() == *settings_.fault_container) Misbehave();
    if (container.id() == *settings_.held_container) container.Hold(kMaxHoldSeconds);
    Walk(container);
    if (!settings_.tick_board->empty()) NoteTicks(container);
    if (!beacon_) return;
    for (auto [id, position, state] : container.Entities(*beacon_)) position.y = state.metres;
  }

  void Walk(Container& container) const {
    const auto bounce = [span = *settings_.span](double place, double& speed) {
      if ((place < 0 && speed < 0) || (place > span && speed > 0)) speed = -speed;
    };
    for (auto [id, position, state] : container.Entities(walker_)) {
      bounce(position.x, state.velocity.x);
      bounce(position.z, state.velocity.z);
      position += state.velocity * container.dt();
    }
  }

  void NoteTicks(Container& container) {
    if (!board_) board_.emplace(*settings_.tick_board, *settings_.walkers);
    const Clock::time_point now = Clock::now();
    for (const Walker& walker : container.Entities(walker_).states()) {
      board_->Note(walker.number, static_cast<std::int64_t>(container.tick()), now);
    }
  }

  void Misbehave() const {
    if (!std::filesystem::exists(*settings_.fault_file)) return;
    std::cout << "misbehaving\n" << std::flush;
    while (std::filesystem::exists(*settings_.fault_file)) {
      if (*settings_.fault == "exception") throw std::runtime_error("the game's own mistake");
      if (*settings_.fault == "segfault") WriteToForbiddenMemory();
      std::this_thread::sleep_for(kFrame);
    }
  }

  Game game_;
  const Settings settings_{game_};
  const Kind<Walker> walker_ = game_.AddKind<Walker>("walker", {.findable = false});
  std::optional<Kind<FirstBeacon>> first_beacon_;
  std::optional<Kind<Beacon>> beacon_;
  std::optional<TickBoard> board_;
  std::vector<std::jthread> loaders_;
};

}  // namespace
}  // namespace tessera::e2e

int main(int argc, char** argv) {
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  const char* build = std::getenv("TRIAL_BUILD");
  return tessera::e2e::TrialGame(build == nullptr ? "" : build).Run(argc, argv);
}
