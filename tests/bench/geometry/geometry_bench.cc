// Measures loading a world of 100,000 containers, and the search for leavers in each tick.
#include <benchmark/benchmark.h>

#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/config/world_file.h"
#include "common/geometry/geometry.h"
#include "common/vectors.h"

namespace tessera {
namespace {

constexpr int kColumns = 400;
constexpr int kRows = 250;
constexpr double kCellMetres = 256;

std::string GridText(int columns, int rows) {
  return absl::StrFormat("[grid]\ncell_size = [%g, %g, %g]\ncells = [%d, 1, %d]\n", kCellMetres,
                         kCellMetres, kCellMetres, columns, rows);
}

std::string BoxText(int number, const Vec3& center, double side, int yaw) {
  return absl::StrFormat(
      "[[container]]\nid = \"box_%d\"\ncenter = [%.2f, %.2f, %.2f]\nsize = [%.1f, %.1f, %.1f]\n"
      "yaw = %d\n\n",
      number, center.x, center.y, center.z, side, side, side, yaw);
}

// A field of rotated boxes, each of which overlaps those around it.
std::string AuthoredText() {
  std::string text;
  for (int row = 0; row < kRows; ++row) {
    for (int column = 0; column < kColumns; ++column) {
      const int number = row * kColumns + column;
      text +=
          BoxText(number, Vec3{column + 0.5, 0.5, row + 0.5} * 50, 50 + number % 7, number % 90);
    }
  }
  return text;
}

Geometry Load(const std::string& text) {
  return Geometry::Create(ParseWorldFile(text, "bench.toml").value().world().geometry()).value();
}

void LoadWorld(benchmark::State& state, std::string (*make_text)()) {
  const std::string text = make_text();
  while (state.KeepRunning()) state.counters["containers"] = static_cast<double>(Load(text).size());
}
BENCHMARK_CAPTURE(LoadWorld, grid, [] {
  return GridText(kColumns, kRows);
})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(LoadWorld, authored, AuthoredText)->Unit(benchmark::kMillisecond);

// Entities on the ground of a cell and of its hysteresis band, with boxes nested in the cell.
void FindLeavers(benchmark::State& state) {
  constexpr std::size_t kEntities = 250'000;
  std::string text = GridText(3, 3);
  for (int box = 1; box <= state.range(0); ++box) {
    const double along = kCellMetres + 25.0 * box;
    text += BoxText(box, {along, 8, along}, 16, 20 * box);
  }
  const Geometry geometry = Load(text);
  const ContainerKey cell = geometry.Find("cell_1_0_1").value();

  std::mt19937_64 random(1);
  std::uniform_real_distribution across(kCellMetres - 1, 2 * kCellMetres + 1);
  std::vector<Vec3> positions;
  while (positions.size() < kEntities) {
    const Vec3 position{across(random), 0, across(random)};
    if (geometry.Rehome(cell, position) == cell) positions.push_back(position);
  }

  std::vector<Leaver> leavers;
  while (state.KeepRunning()) {
    geometry.FindLeavers(cell, positions, leavers);
    benchmark::DoNotOptimize(leavers);
  }
  state.counters["per_entity"] = benchmark::Counter(
      kEntities, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}
BENCHMARK(FindLeavers)->ArgName("nested")->Arg(0)->Arg(3)->Arg(8)->Unit(benchmark::kMicrosecond);

// One call for each of 100,000 unbounded cells, with runtime boxes elsewhere.
void FindLeaversInOpenCells(benchmark::State& state) {
  Geometry geometry = Load("[grid]\nunbounded = true\ncell_size = [256, 256, 256]\n");
  for (int box = 0; box < state.range(0); ++box) {
    v1::ContainerEdit edit;
    edit.mutable_box()->set_id(std::to_string(box));
    Assign(Vec3{-100.0 * (box + 1), 8, -8}, *edit.mutable_box()->mutable_center());
    Assign(Vec3{4, 4, 4}, *edit.mutable_box()->mutable_size());
    geometry.Apply(std::vector<const v1::ContainerEdit*>{&edit}, /*whole=*/false);
  }
  std::vector<std::pair<ContainerKey, Vec3>> cells;
  for (int row = 0; row < kRows; ++row) {
    for (int column = 0; column < kColumns; ++column) {
      const Vec3 position = Vec3{column + 0.5, 0.5, row + 0.5} * kCellMetres;
      cells.emplace_back(geometry.HomeOf(position), position);
    }
  }
  std::vector<Leaver> leavers;
  while (state.KeepRunning()) {
    for (const auto& [cell, position] : cells) geometry.FindLeavers(cell, {&position, 1}, leavers);
    benchmark::DoNotOptimize(leavers);
  }
}
BENCHMARK(FindLeaversInOpenCells)
    ->ArgName("runtime_boxes")
    ->Arg(0)
    ->Arg(10'000)
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace tessera
