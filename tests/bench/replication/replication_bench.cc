// Measures what a client's frame costs a gateway, and what a view costs on the wire.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/config/world_file.h"
#include "examples/caravans/caravans.h"
#include "tests/bench/replication/hash_set_views.h"
#include "tests/bench/telemetry/cpu_time.h"
#include "tests/unit/replication/rig.h"

namespace tessera::replication {
namespace {

constexpr int kTickHz = 60;
// Frames go at half the tick rate.
constexpr int kTicksInFrame = 2;
constexpr int kClients = 2000;

void Print(const std::string& figure, double value, const std::string& remark = "") {
  absl::PrintF("  %-58s %8.2f  %s\n", figure, value, remark);
}

std::string AtMost(double target, double value) {
  return absl::StrFormat("target: at most %g, %s", target, value <= target ? "met" : "MISSED");
}

std::string AtLeast(double target, double value) {
  return absl::StrFormat("target: at least %g, %s", target, value >= target ? "met" : "MISSED");
}

v1::WorldSpec CaravansSpec() {
  return LoadWorldFile(TESSERA_EXAMPLES "/caravans/world.toml").value().world();
}

void RunFrame(Rig& rig, int ticks) {
  for (int done = 0; done < ticks; ++done) {
    rig.RunTick();
    if (!rig.Deliver(0)) std::abort();
  }
  rig.BuildFrame();
}

struct Walker {
  float velocity_x = 0;
  float velocity_z = 0;
  Tick turned{};
};

struct Crowd {
  int count = 0;
  // Of the square that they keep to.
  double side = 0;
  double slowest = 0;
  double fastest = 0;
  // That one turns in a given tick, by 10 to 45 degrees.
  double chance = 0;
};

double YawOf(const Walker& walker) {
  return std::atan2(walker.velocity_x, walker.velocity_z) * 180 / std::numbers::pi;
}

void Turn(Walker& walker, double degrees) {
  const Vec3 velocity =
      Rotate(Quaternion::FromYawDegrees(degrees), {walker.velocity_x, 0, walker.velocity_z});
  walker.velocity_x = static_cast<float>(velocity.x);
  walker.velocity_z = static_cast<float>(velocity.z);
}

void Walk(const Crowd& crowd, const Container& container, Entity<Walker> entity) {
  Walker& walker = entity.state;
  Random random = container.RandomFor(entity.id);
  if (random.Uniform() < crowd.chance) {
    Turn(walker, random.Uniform(10, 45) * (random.Uniform() < 0.5 ? -1 : 1));
    walker.turned = container.tick();
  }
  const auto keep_inside = [&](double along, float& velocity) {
    if ((along < 0 && velocity < 0) || (along > crowd.side && velocity > 0)) velocity = -velocity;
  };
  keep_inside(entity.position.x, walker.velocity_x);
  keep_inside(entity.position.z, walker.velocity_z);
  entity.position += Vec3{walker.velocity_x, 0, walker.velocity_z} * container.dt();
}

Game GameOf(const Crowd& crowd) {
  Game game;
  const auto kind = game.AddKind<Walker>("walker", {.findable = false, .yaw_degrees = YawOf});
  game.Replicate(kind);
  game.OnSeed([=](Seeder& seeder) {
    Random random(1);
    for (int made = 0; made < crowd.count; ++made) {
      Walker walker{.velocity_z = static_cast<float>(random.Uniform(crowd.slowest, crowd.fastest))};
      Turn(walker, random.Uniform(0, 360));
      seeder.Spawn(kind, {random.Uniform(0, crowd.side), 0, random.Uniform(0, crowd.side)}, walker);
    }
  });
  game.OnTick([=](Container& container) {
    for (const Entity<Walker> entity : container.Entities(kind)) Walk(crowd, container, entity);
  });
  return game;
}

v1::WorldSpec PlainSpec() {
  v1::WorldSpec spec = CaravansSpec();
  spec.clear_game();
  return spec;
}

std::vector<HashSetViews::Entity> EntitiesOf(const Rig& rig, int ticks) {
  std::vector<HashSetViews::Entity> entities;
  for (const auto& [id, truth] : rig.Truths()) {
    Walker walker;
    std::memcpy(&walker, truth.state.data(), sizeof(walker));
    entities.push_back({id, static_cast<float>(truth.position.x),
                        static_cast<float>(truth.position.z), walker.velocity_x, walker.velocity_z,
                        Raw(walker.turned) + ticks > Raw(rig.tick())});
  }
  return entities;
}

// Both ways of building the views of clients who walk at 4 m/s through 100,000 entities.
class Race {
 public:
  explicit Race(int ticks_in_frame) : ticks_(ticks_in_frame) {
    Random random(2);
    for (int made = 0; made < kClients; ++made) {
      const Vec3 viewpoint{random.Uniform(kMargin, kSide - kMargin), 0,
                           random.Uniform(kMargin, kSide - kMargin)};
      rig_.AddClient({.viewpoint = viewpoint});
      steps_.push_back(Rotate(Quaternion::FromYawDegrees(random.Uniform(0, 360)),
                              {0, 0, 4.0 * ticks_ / kTickHz}));
    }
  }

  // The frames that warm up are enough for the clients to be spread over their next plans.
  void Run() {
    for (int frame = 0; frame < 60; ++frame) RunOurs();
    RunBaseline();
    const gateway::InterestCounters before = rig_.interest().Counters();
    rig_.worker(0)->publisher->Sample();
    double baseline_ms = 0;
    for (int frame = 0; frame < kFrames; ++frame) {
      RunOurs();
      baseline_ms += RunBaseline();
    }
    Report(before, rig_.interest().Counters(), baseline_ms);
  }

 private:
  static constexpr double kSide = 2600;
  static constexpr double kMargin = 200;
  // A circle that holds about as many as the regions which a radius of 100 m touches.
  static constexpr double kBaselineRadius = 147;
  static constexpr int kFrames = 60;
  // One in so many is decoded, to count what it holds.
  static constexpr int kDecodedEvery = 40;

  void RunOurs() {
    for (int index = 0; index < kClients; ++index) {
      *rig_.clients()[index].settings.viewpoint += steps_[index];
    }
    RunFrame(rig_, ticks_);
    in_view_ = 0;
    for (int index = 0; index < kClients; index += kDecodedEvery) {
      Rig::Client& client = rig_.clients()[index];
      if (!client.view.Apply(client.section)) std::abort();
      in_view_ += static_cast<double>(client.view.size()) * kDecodedEvery / kClients;
    }
  }

  double RunBaseline() {
    const std::vector<HashSetViews::Entity> entities = EntitiesOf(rig_, ticks_);
    in_baseline_view_ = 0;
    return CpuMillisecondsOf([&] {
      baseline_.BeginFrame(entities);
      for (int index = 0; index < kClients; ++index) {
        const Vec3 viewpoint = rig_.clients()[index].settings.viewpoint.value_or(Vec3{});
        in_baseline_view_ += static_cast<double>(baseline_.BuildView(index, viewpoint)) / kClients;
      }
    });
  }

  void Report(const gateway::InterestCounters& before, const gateway::InterestCounters& after,
              double baseline_ms) {
    const auto for_each_view = [](double ms) { return ms * 1000 / kFrames / kClients; };
    const double mirror = for_each_view(ToMilliseconds(after.mirror_time - before.mirror_time));
    const double encode = for_each_view(ToMilliseconds(after.encode_time - before.encode_time));
    const double assemble =
        for_each_view(ToMilliseconds(after.assemble_time - before.assemble_time));
    const double total = mirror + encode + assemble;
    const double baseline = for_each_view(baseline_ms);
    absl::PrintF("100,000 entities, 10%% turning each tick, %d clients, %d tick(s) in a frame\n",
                 kClients, ticks_);
    Print("entities in a view", in_view_);
    Print("entities in a view of the baseline", in_baseline_view_);
    Print("a client's frame, us", total, AtMost(5, total));
    Print("  its share of reading the feeds", mirror);
    Print("  its share of encoding", encode);
    Print("  assembling it", assemble);
    Print("with a hash set for each client, and no feeds to read, us", baseline);
    Print("times faster", baseline / total, AtLeast(10, baseline / total));
    Print("  leaving the feeds out of both", baseline / (encode + assemble));
    Print("the worker's publishing, ms a tick",
          ToMilliseconds(rig_.worker(0)->publisher->Sample().publish_time));
  }

  const int ticks_;
  const Game game_ = GameOf({100'000, kSide, 1, 6, 0.1});
  Rig rig_{game_, PlainSpec(), 1};
  HashSetViews baseline_{kClients, kBaselineRadius};
  std::vector<Vec3> steps_;
  double in_view_ = 0;
  double in_baseline_view_ = 0;
};

// Of the only client that is placed. Every byte of its sections counts, even those of enters.
void MeasureTraffic(Rig& rig, Rig::Client& client) {
  constexpr int kSeconds = 10;
  constexpr int kFrames = kSeconds * kTickHz / kTicksInFrame;
  const auto run = [&](int frames) {
    double in_view = 0;
    for (int frame = 0; frame < frames; ++frame) {
      RunFrame(rig, kTicksInFrame);
      if (!client.view.Apply(client.section)) std::abort();
      in_view += static_cast<double>(client.view.size()) / frames;
    }
    return in_view;
  };
  run(10);
  const gateway::InterestCounters before = rig.interest().Counters();
  const double in_view = run(kFrames);
  const gateway::InterestCounters after = rig.interest().Counters();
  const auto bytes = static_cast<double>(after.view_bytes - before.view_bytes);
  const auto updates = static_cast<double>(after.updates - before.updates);
  const auto enters = static_cast<double>(after.region_changes + after.enters -
                                          before.region_changes - before.enters);
  const double kbit = bytes * 8 / 1000 / kSeconds * 200 / in_view;
  Print("walkers in view", in_view);
  Print("motion updates a second for each", updates / kSeconds / in_view);
  Print("enters and changes of region a second for each", enters / kSeconds / in_view);
  Print("bytes for each of all those, headers included", bytes / (updates + enters),
        AtMost(7, bytes / (updates + enters)));
  Print("kbit/s for 200 in view", kbit, AtMost(40, kbit));
}

void MeasureWalkers(const char* title, const Crowd& crowd) {
  absl::PrintF("%s\n", title);
  const Game game = GameOf(crowd);
  Rig rig(game, PlainSpec(), 1);
  const Vec3 middle{crowd.side / 2, 0, crowd.side / 2};
  MeasureTraffic(rig, rig.AddClient({.viewpoint = middle, .radius = crowd.side}));
}

// Of the views from where some of the travellers start, it takes the one that holds nearest to 200.
void MeasureCaravans(bool avoidance) {
  absl::PrintF("Caravans itself, with avoidance %s\n", avoidance ? "on" : "off");
  Game game;
  caravans::AddTo(game);
  v1::WorldSpec spec = PlainSpec();
  spec.add_game()->set_key("avoidance");
  spec.mutable_game(0)->set_flag(avoidance);
  Rig rig(game, spec, 1);
  for (const auto& [id, truth] : rig.Truths()) {
    if (Raw(id) % 200 == 0) rig.AddClient({.viewpoint = truth.position, .budget = 65'536});
  }
  if (!rig.Step(10)) std::abort();
  Rig::Client& chosen = *std::ranges::min_element(rig.clients(), {}, [](const Rig::Client& client) {
    return std::abs(static_cast<int>(client.view.size()) - 200);
  });
  for (Rig::Client& client : rig.clients()) {
    if (&client != &chosen) client.settings = {};
  }
  MeasureTraffic(rig, chosen);
}

}  // namespace
}  // namespace tessera::replication

int main() {
  using namespace tessera::replication;
  MeasureWalkers("200 walkers at 8 to 16 m/s, each turning twice a second",
                 {200, 200, 8, 16, 2.0 / kTickHz});
  MeasureWalkers("200 walkers at 1 to 6 m/s, 10% turning each tick", {200, 200, 1, 6, 0.1});
  MeasureCaravans(/*avoidance=*/false);
  MeasureCaravans(/*avoidance=*/true);
  Race(1).Run();
  Race(kTicksInFrame).Run();
}
