// What the benchmarks of faults share: their table of figures, and their main function.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "cli/table.h"
#include "tests/e2e/harness/mesh.h"
#include "tests/unit/sql/test_stores.h"

namespace tessera::bench {

class Figures {
 public:
  Figures();

  // The target is for the worst sample.
  void Add(const std::string& figure, const std::vector<double>& samples, const std::string& unit,
           std::optional<double> target = std::nullopt);
  std::string Text() const { return table_.Text(); }

 private:
  cli::Table table_;
};

// Runs `use` on a mesh that is yet to be started. Prints its logs on failure.
void WithMesh(absl::FunctionRef<void(e2e::Mesh&)> use);
// The same, with the trial game.
void WithTrialMesh(int walkers, absl::FunctionRef<void(e2e::Mesh&)> use);

// A server that has PostgreSQL's own settings, so its commits are durable.
store::PostgresServer& DurablePostgres();

// A whole number on the command line.
struct Parameter {
  const char* name;
  int& value;
};

// Fills the parameters from the arguments, in order, and returns the exit status for main.
int Main(int argc, char** argv, const std::vector<Parameter>& parameters,
         absl::FunctionRef<void()> run);

}  // namespace tessera::bench
