// Runs a game as one worker of a mesh.
#pragma once

#include <chrono>
#include <memory>

#include "tessera/game.h"

namespace tessera {

// Reads the worker's options from the command line (see --help), joins the mesh, and simulates
// until the worker is drained or the world stops. Returns the exit status for main.
//
// SIGTERM or SIGINT drains the worker. A second one ends it at once, unsaved.
int Run(const Game& game, int argc, const char* const* argv);

// The same, for a game whose engine owns the loop. A process has at most one.
//
//   tessera::Worker worker(game, argc, argv);
//   while (worker.Step()) engine.RunUntil(worker.next_step());
//   return worker.exit_status();
class Worker {
 public:
  // `game` outlives the worker. Its hooks are called only from Step and the destructor.
  Worker(const Game& game, int argc, const char* const* argv);
  ~Worker();

  // Takes in what has arrived, and runs the next tick if it is due. It never waits. Call it always
  // from the thread that made the worker. Returns false once the worker has ended.
  bool Step();

  // When Step should next be called. Earlier does no harm. A worker that is late for longer than
  // the world's `mesh.hang_timeout_seconds` is taken for hung; if Step is still not called 2 s
  // after that, the process exits with 3.
  std::chrono::steady_clock::time_point next_step() const;

  // Sleeps until then, or until something arrives that Step should see.
  void WaitForNextStep();

  // Once Step has returned false: 0 when all is saved, 1 after a failure, 2 for wrong options or
  // settings, 3 when the worker was taken for dead, and 4 when it asks to be started again.
  int exit_status() const;

 private:
  class Process;
  std::unique_ptr<Process> process_;
};

}  // namespace tessera
