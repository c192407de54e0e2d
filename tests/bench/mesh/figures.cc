#include "tests/bench/mesh/figures.h"

#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/process/exit_code.h"
#include "tests/bench/mesh/measure.h"

namespace tessera::bench {
namespace {

constexpr auto kRight = cli::Table::Align::kRight;

}  // namespace

Figures::Figures()
    : table_({{"FIGURE"},
              {"SAMPLES", kRight},
              {"MEDIAN", kRight},
              {"WORST", kRight},
              {"AT MOST", kRight},
              {"UNIT"},
              {""}}) {}

void Figures::Add(const std::string& figure, const std::vector<double>& samples,
                  const std::string& unit, std::optional<double> target) {
  const double worst = Quantile(samples, 1);
  std::vector<std::string> row = {figure,
                                  absl::StrCat(samples.size()),
                                  absl::StrFormat("%.2f", Quantile(samples, 0.5)),
                                  absl::StrFormat("%.2f", worst),
                                  target ? absl::StrCat(*target) : "",
                                  unit};
  if (target) row.emplace_back(worst <= *target ? "met" : "MISSED");
  table_.AddRow(std::move(row));
}

void WithMesh(absl::FunctionRef<void(e2e::Mesh&)> use) {
  e2e::Mesh mesh;
  try {
    use(mesh);
  } catch (const std::exception&) {
    std::cerr << mesh.sandbox().Transcripts();
    throw;
  }
}

void WithTrialMesh(int walkers, absl::FunctionRef<void(e2e::Mesh&)> use) {
  WithMesh([&](e2e::Mesh& mesh) {
    mesh.UseTrialGame();
    mesh.Set("game.walkers", absl::StrCat(walkers));
    use(mesh);
  });
}

store::PostgresServer& DurablePostgres() {
  static store::PostgresServer server{std::vector<std::string>()};
  return server;
}

int Main(int argc, char** argv, const std::vector<Parameter>& parameters,
         absl::FunctionRef<void()> run) {
  std::string usage = absl::StrCat("Usage: ", argv[0]);
  bool understood = std::cmp_less_equal(argc - 1, parameters.size());
  int next = 1;
  for (const auto& [name, value] : parameters) {
    absl::StrAppend(&usage, " [", name, "=", value, "]");
    if (next < argc) understood &= absl::SimpleAtoi(argv[next++], &value) && value > 0;
  }
  if (!understood) {
    std::cerr << usage << "\n";
    return kExitBadUsage;
  }
  try {
    run();
  } catch (const std::exception& error) {
    std::cerr << argv[0] << ": " << error.what() << "\n";
    return kExitFailed;
  }
  return kExitDone;
}

}  // namespace tessera::bench
