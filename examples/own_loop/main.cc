// An engine that owns its loop, and steps the worker from it.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "tessera/tessera.h"

struct Ball {
  double upward_speed = 0;
};

int main(int argc, char** argv) {
  tessera::Game game;
  const auto balls = game.AddKind<Ball>("ball");
  int bounces = 0;

  game.OnSeed([=](tessera::Seeder& seeder) {
    for (int i = 0; i < 10; ++i) seeder.Spawn(balls, {10.0 * i, 1.0 + i, 0});
  });
  // Hooks run only inside Step, so they can share the engine's variables with no lock.
  game.OnTick([&](tessera::Container& container) {
    for (auto [id, position, ball] : container.Entities(balls)) {
      ball.upward_speed -= 9.8 * container.dt();
      position.y += ball.upward_speed * container.dt();
      if (position.y > 0 || ball.upward_speed > 0) continue;
      ball.upward_speed = -ball.upward_speed;
      ++bounces;
    }
  });

  using Clock = std::chrono::steady_clock;
  Clock::time_point next_report = Clock::now();
  tessera::Worker worker(game, argc, argv);
  while (worker.Step()) {
    if (Clock::now() >= next_report) {
      std::printf("%d bounces on this worker\n", bounces);
      next_report += std::chrono::seconds(5);
    }
    std::this_thread::sleep_until(std::min(worker.next_step(), next_report));
  }
  return worker.exit_status();
}
