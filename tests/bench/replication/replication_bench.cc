// Measures what a client's frame costs a gateway, and what being watched costs a worker.
//
// A frame's cost is all the CPU time of the gateway's Interest, divided by the sections that it
// makes: reading the feeds and encoding, which clients share, and then moving the viewpoint,
// choosing regions and assembling the section. With an argument, only the case whose title begins
// with it is run.
#include <cmath>
#include <cstring>
#include <numbers>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "tests/bench/replication/crowd.h"
#include "tests/bench/replication/figures.h"
#include "tests/bench/replication/hash_set_views.h"
#include "tests/bench/telemetry/cpu_time.h"

namespace tessera::replication {
namespace {

constexpr double kRadius = 100;
constexpr Crowd kHundredThousand{100'000, 2230, 1, 6, 0.1};

struct Case {
  std::string title;
  Crowd crowd;
  int clients = 2000;
  // They start this far inside the crowd's square, and turn back there.
  double margin = 150;
  double client_speed = 4;
  int ticks_in_frame = 1;
  // A client is sent one frame in so many.
  int frames_in_section = 1;
  int frames = 60;
  bool has_targets = false;
};

// Both ways of building the same clients' views of the same ticks.
class Race {
 public:
  explicit Race(Case spec) : case_(std::move(spec)) {
    Random random(2);
    const auto anywhere = [&] {
      return random.Uniform(case_.margin, case_.crowd.side - case_.margin);
    };
    const double step = case_.client_speed * case_.ticks_in_frame / kTickHz;
    for (int made = 0; made < case_.clients; ++made) {
      rig_.AddClient({.viewpoint = Vec3{anywhere(), 0, anywhere()}, .radius = kRadius});
      steps_.push_back(Rotate(Quaternion::FromYawDegrees(random.Uniform(0, 360)), {0, 0, step}));
    }
  }

  void Run() {
    for (int frame = 0; frame < kWarmingFrames; ++frame) RunOurs();
    const double in_view = static_cast<double>(rig_.interest().Counters().entities_in_views) /
                           static_cast<double>(case_.clients);
    // One has as many entities in a view as we do. The other shows nothing beyond the radius.
    const double density = case_.crowd.count / (case_.crowd.side * case_.crowd.side);
    const double equal_radius = std::max(kRadius, std::sqrt(in_view / density / std::numbers::pi));
    baselines_.push_back({HashSetViews(case_.clients, equal_radius)});
    baselines_.push_back({HashSetViews(case_.clients, kRadius)});
    RunBaselines();
    for (Baseline& baseline : baselines_) baseline.milliseconds = 0;

    const gateway::InterestCounters before = rig_.interest().Counters();
    for (int frame = 0; frame < case_.frames; ++frame) {
      RunOurs();
      RunBaselines();
    }
    Report(before, rig_.interest().Counters());
  }

 private:
  struct Baseline {
    HashSetViews views;
    double milliseconds = 0;
    double in_view = 0;
  };

  // Enough to fill every view.
  static constexpr int kWarmingFrames = 40;
  // One client in so many decodes its sections, to show that they are sound.
  static constexpr int kDecodedEvery = 100;

  void Walk(Vec3& viewpoint, Vec3& step) const {
    const auto keep_inside = [&](double along, double& by) {
      if (along + by < case_.margin || along + by > case_.crowd.side - case_.margin) by = -by;
    };
    keep_inside(viewpoint.x, step.x);
    keep_inside(viewpoint.z, step.z);
    viewpoint += step;
  }

  void RunOurs() {
    ++frame_;
    for (int index = 0; index < case_.clients; ++index) {
      Rig::Client& client = rig_.clients()[index];
      Walk(*client.settings.viewpoint, steps_[index]);
      client.is_skipped = (frame_ + index) % case_.frames_in_section != 0;
    }
    for (int tick = 0; tick < case_.ticks_in_frame; ++tick) {
      rig_.RunTick();
      DeliverTick(rig_);
    }
    rig_.BuildFrame();
    for (int index = 0; index < case_.clients; index += kDecodedEvery) {
      if (!rig_.clients()[index].is_skipped) Decode(rig_.clients()[index]);
    }
  }

  std::vector<HashSetViews::Entity> Entities() {
    const auto ticks = static_cast<std::uint64_t>(case_.ticks_in_frame) * case_.frames_in_section;
    std::vector<HashSetViews::Entity> entities;
    rig_.VisitEntities([&](const worker::EntitySample& entity) {
      Walker walker;
      std::memcpy(&walker, entity.state.data(), sizeof(walker));
      entities.push_back({entity.id, static_cast<float>(entity.position.x),
                          static_cast<float>(entity.position.z), walker.velocity_x,
                          walker.velocity_z, Raw(walker.turned) + ticks > Raw(rig_.tick())});
      return true;
    });
    return entities;
  }

  void RunBaselines() {
    const std::vector<HashSetViews::Entity> entities = Entities();
    for (Baseline& baseline : baselines_) {
      std::size_t shown = 0;
      std::size_t views = 0;
      baseline.milliseconds += CpuMillisecondsOf([&] {
        baseline.views.BeginFrame(entities);
        for (int index = 0; index < case_.clients; ++index) {
          const Rig::Client& client = rig_.clients()[index];
          if (client.is_skipped) continue;
          shown += baseline.views.BuildView(index, *client.settings.viewpoint);
          ++views;
        }
      });
      baseline.in_view = static_cast<double>(shown) / static_cast<double>(views);
    }
  }

  void Report(const gateway::InterestCounters& before, const gateway::InterestCounters& after) {
    const auto views = static_cast<double>(after.views - before.views);
    const auto each = [&](Duration time) { return ToMilliseconds(time) * 1000 / views; };
    const double mirror = each(after.mirror_time - before.mirror_time);
    const double encode = each(after.encode_time - before.encode_time);
    const double assemble = each(after.assemble_time - before.assemble_time);
    const double total = mirror + encode + assemble;
    absl::PrintF("%s\n", case_.title);
    Print("entities in a view", static_cast<double>(after.entities_in_views) / case_.clients);
    Print("updates in a frame, for all clients",
          static_cast<double>(after.updates - before.updates) / case_.frames);
    Print("bytes in a section", static_cast<double>(after.view_bytes - before.view_bytes) / views);
    Print("sections that were complete, %",
          100 * static_cast<double>(after.views_complete - before.views_complete) / views);
    Print("a client's frame, us", total, case_.has_targets ? AtMost(5, total) : "");
    Print("  its share of reading the feeds", mirror);
    Print("  its share of encoding", encode);
    Print("  assembling it", assemble);
    for (const Baseline& baseline : baselines_) {
      const double plain = baseline.milliseconds * 1000 / views;
      const bool has_target = case_.has_targets && &baseline == &baselines_.front();
      Print(absl::StrFormat("with a hash set of %.0f for each client, us", baseline.in_view),
            plain);
      Print("  times as long", plain / total, has_target ? AtLeast(10, plain / total) : "");
    }
  }

  const Case case_;
  const Game game_ = GameOf(case_.crowd);
  Rig rig_{game_, MapSpec(), 1};
  std::vector<Baseline> baselines_;
  std::vector<Vec3> steps_;
  int frame_ = 0;
};

std::vector<Case> Cases() {
  return {
      {.title = "target: 100,000 entities, 10% turning each tick, 2,000 clients, a frame each tick",
       .crowd = kHundredThousand,
       .has_targets = true},
      {.title = "half rate: the same, with a frame every second tick",
       .crowd = kHundredThousand,
       .ticks_in_frame = 2,
       .frames = 20},
      {.title = "few: the same, with only 200 clients to share the work",
       .crowd = kHundredThousand,
       .clients = 200,
       .frames = 20},
      {.title = "fast: the same, with clients at 150 m/s",
       .crowd = kHundredThousand,
       .client_speed = 150,
       .frames = 20},
      {.title = "slow: the same, with two frames in three skipped",
       .crowd = kHundredThousand,
       .frames_in_section = 3,
       .frames = 21},
      {.title = "dense: 2,000 entities and 2,000 clients within 60 m",
       .crowd = {2000, 60, 1, 6, 0.1},
       .margin = 0,
       .frames = 20},
      {.title = "sparse: 4,000 entities and 2,000 clients over 8 km",
       .crowd = {4000, 8000, 1, 6, 0.1}},
      {.title = "tiny: 10 entities and one client",
       .crowd = {10, 50, 1, 6, 0.1},
       .clients = 1,
       .margin = 0,
       .frames = 2000}};
}

void MeasureWorker() {
  constexpr int kTicks = 64;
  const Game game = GameOf(kHundredThousand);
  Rig rig(game, MapSpec(), 1);
  worker::Publisher& publisher = *rig.worker(0)->publisher;
  const auto run = [&] {
    for (int tick = 0; tick < kTicks; ++tick) {
      rig.RunTick();
      DeliverTick(rig);
      rig.BuildFrame();
    }
    return ToMilliseconds(publisher.Sample().publish_time);
  };
  absl::PrintF("worker: the tick of a worker that has those 100,000 entities\n");
  Print("the game and the runtime, ms", CpuMillisecondsOf(run) / kTicks);
  const double idle_ms = CpuMillisecondsOf([&] {
    for (int call = 0; call < 1'000'000; ++call) publisher.Publish();
  });
  Print("publishing while nobody watches, ns", idle_ms);

  rig.AddClient({.viewpoint = Vec3{1000, 0, 1000}});
  run();
  Print("publishing for one client, ms", run());
  for (int x = 0; x < kHundredThousand.side; x += 100) {
    for (int z = 0; z < kHundredThousand.side; z += 100) {
      rig.AddClient({.viewpoint = Vec3{1.0 * x, 0, 1.0 * z}});
    }
  }
  run();
  Print("publishing while every entity is watched, ms", run());
}

void MeasureFrames(const std::string& wanted) {
  for (const Case& spec : Cases()) {
    if (absl::StartsWith(spec.title, wanted)) Race(spec).Run();
  }
  if (absl::StartsWith("worker", wanted)) MeasureWorker();
}

}  // namespace
}  // namespace tessera::replication

int main(int argc, char** argv) { tessera::replication::MeasureFrames(argc > 1 ? argv[1] : ""); }
