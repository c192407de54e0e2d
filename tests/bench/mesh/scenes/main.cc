// The worker for seamless_bench. TRIAL_BUILD names its scene.
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

#include "tessera/tessera.h"
#include "tests/bench/mesh/scenes/scenes.h"

int main(int argc, char** argv) {
  namespace bench = tessera::bench;
  bench::Scene scene;
  const std::map<std::string, std::function<void()>> scenes = {
      {"shuttles", [&] { bench::Shuttles(scene); }},
      {"patrols", [&] { bench::Patrols(scene); }},
      {"plain-letters", [&] { bench::Letters(scene, {}); }},
      {"durable-letters", [&] { bench::Letters(scene, {.durable = true}); }},
      {"sleepers", [&] { bench::Sleepers(scene, /*sleep=*/true); }},
      {"idlers", [&] { bench::Sleepers(scene, /*sleep=*/false); }},
      {"ships", [&] { bench::Ships(scene, /*decks=*/true); }},
      {"rafts", [&] { bench::Ships(scene, /*decks=*/false); }},
      {"teleports", [&] { bench::Teleports(scene); }},
      {"runner", [&] { bench::Runner(scene); }},
  };
  const char* name = std::getenv("TRIAL_BUILD");
  scenes.at(name == nullptr ? "shuttles" : name)();
  return tessera::Run(scene.game, argc, argv);
}
