// Measures what a view costs on the wire, at 60 ticks and 30 frames a second.
#include <algorithm>
#include <cstdlib>

#include "examples/caravans/caravans.h"
#include "tests/bench/replication/crowd.h"
#include "tests/bench/replication/figures.h"

namespace tessera::replication {
namespace {

constexpr int kTicksInFrame = 2;
constexpr int kSeconds = 30;

struct Traffic {
  double frames = 0;
  double bytes = 0;
  double updates = 0;
  double enters = 0;
  double leaves = 0;
  double in_view = 0;

  void Add(const Traffic& more) {
    frames += more.frames;
    bytes += more.bytes;
    updates += more.updates;
    enters += more.enters;
    leaves += more.leaves;
    in_view += more.in_view;
  }
};

Traffic RunFrame(Rig& rig, Rig::Client& client) {
  const gateway::InterestCounters before = rig.interest().Counters();
  for (int tick = 0; tick < kTicksInFrame; ++tick) {
    rig.RunTick();
    DeliverTick(rig);
  }
  rig.BuildFrame();
  Decode(client);
  const gateway::InterestCounters after = rig.interest().Counters();
  return {.frames = 1,
          .bytes = static_cast<double>(client.section.size()),
          .updates = static_cast<double>(after.updates - before.updates),
          .enters = static_cast<double>(after.region_changes + after.enters -
                                        before.region_changes - before.enters),
          .leaves = static_cast<double>(client.view.left().size()),
          .in_view = static_cast<double>(client.view.size())};
}

// Of the only client that is placed. The bytes of an update are those of the sections in which
// nothing came or went, with all their headers, divided by the updates in them.
void MeasureTraffic(Rig& rig, Rig::Client& client) {
  for (int frame = 0; frame < 10; ++frame) RunFrame(rig, client);
  Traffic all;
  Traffic only_updates;
  for (int frame = 0; frame < kSeconds * kTickHz / kTicksInFrame; ++frame) {
    const Traffic traffic = RunFrame(rig, client);
    all.Add(traffic);
    if (traffic.enters == 0 && traffic.leaves == 0) only_updates.Add(traffic);
  }
  const double in_view = all.in_view / all.frames;
  const double update_bytes = only_updates.bytes / only_updates.updates;
  const double kbit = all.bytes * 8 / 1000 / kSeconds * 200 / in_view;
  Print("walkers in view", in_view);
  Print("updates a second for each", all.updates / kSeconds / in_view);
  Print("enters and changes of region a second for each", all.enters / kSeconds / in_view);
  Print(absl::StrFormat("bytes in an update, over %.0f", only_updates.updates), update_bytes,
        AtMost(7, update_bytes));
  Print("kbit/s for 200 in view, everything included", kbit, AtMost(40, kbit));
}

void MeasureWalkers(const char* title, const Crowd& crowd) {
  absl::PrintF("%s\n", title);
  const Game game = GameOf(crowd);
  Rig rig(game, MapSpec(), 1);
  const Vec3 middle{crowd.side / 2, 0, crowd.side / 2};
  MeasureTraffic(rig, rig.AddClient({.viewpoint = middle, .radius = crowd.side}));
}

// Of the views from where some of the travellers are, it takes the one that holds nearest to 200,
// which is in a busy town.
void MeasureCaravans(bool avoidance) {
  absl::PrintF("Caravans, with avoidance %s\n", avoidance ? "on" : "off");
  Game game;
  caravans::AddTo(game);
  v1::WorldSpec spec = MapSpec();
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

void MeasureAll() {
  MeasureWalkers("200 walkers at 1 to 6 m/s, each turning twice a second",
                 {200, 200, 1, 6, 2.0 / kTickHz});
  MeasureWalkers("200 runners at 8 to 16 m/s, each turning twice a second",
                 {200, 200, 8, 16, 2.0 / kTickHz});
  MeasureWalkers("200 walkers at 1 to 6 m/s, 10% turning each tick", {200, 200, 1, 6, 0.1});
  MeasureCaravans(/*avoidance=*/false);
  MeasureCaravans(/*avoidance=*/true);
}

}  // namespace
}  // namespace tessera::replication

int main() { tessera::replication::MeasureAll(); }
