#include "tests/bench/planner/generated_traces.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "absl/strings/str_cat.h"

namespace tessera::planner {
namespace {

// The share of two neighbours' entities that cross between them in a step.
constexpr double kCrossingRate = 0.1;
// How much of a container's random deviation is left a step later.
constexpr double kPersistence = 0.7;

class Generator {
 public:
  explicit Generator(const Scenario& scenario) : scenario_(scenario), random_(scenario.seed) {
    LayOut();
    std::lognormal_distribution<double> uneven(-scenario.roughness * scenario.roughness / 2,
                                               scenario.roughness);
    for (std::size_t index = 0; index < header_.containers.size(); ++index)
      appeal_.push_back(uneven(random_));
    deviation_.resize(appeal_.size());
    for (std::size_t link = 0; link < header_.links.size(); ++link)
      ease_.push_back(0.2 + 1.6 * Uniform());
    for (int count = 0; count < scenario.crowds; ++count) {
      crowds_.push_back({.center = AnyPlace(),
                         .goal = AnyPlace(),
                         .radius = scenario.crowd_radius * (0.5 + Uniform()),
                         .height = scenario.background * (2 + 10 * Uniform()),
                         .period = 100 + 300 * Uniform(),
                         .phase = Uniform()});
    }
  }

  Trace Run() {
    Trace trace{.header = header_};
    for (int step = 0; step < scenario_.steps; ++step) trace.steps.push_back(Step(step));
    return trace;
  }

 private:
  struct Crowd {
    Vec3 center;
    Vec3 goal;
    double radius = 0;
    double height = 0;
    // Of its swelling and fading, in steps and in turns.
    double period = 0;
    double phase = 0;
  };

  double Uniform() { return std::uniform_real_distribution<double>()(random_); }

  Vec3 AnyPlace() {
    const auto [width, height, depth] = scenario_.cells;
    return {Uniform() * width, Uniform() * height, Uniform() * depth};
  }

  // Containers are runs of cells along x, which are one cell long in a regular world.
  void LayOut() {
    const auto [width, height, depth] = scenario_.cells;
    std::vector<Index> container_at(std::size_t{1} * width * height * depth, kNoIndex);
    std::set<std::pair<Index, Index>> links;
    for (int cell = 0, length = 1; cell < std::ssize(container_at); cell += length) {
      const int x = cell % width;
      const int z = cell / width % depth;
      const int y = cell / width / depth;
      if (scenario_.irregular) length = std::min(width - x, 1 + static_cast<int>(random_() % 4));
      if (scenario_.irregular && Uniform() < 0.15) continue;
      const auto index = static_cast<Index>(header_.containers.size());
      header_.containers.push_back(
          {absl::StrCat("c", index), {x + length / 2.0, y + 0.5, z + 0.5}, {1.0 * length, 1, 1}});
      const auto link_to = [&](int other) {
        if (container_at[other] != kNoIndex) links.emplace(container_at[other], index);
      };
      if (x > 0) link_to(cell - 1);
      for (int part = cell; part < cell + length; ++part) {
        container_at[part] = index;
        if (z > 0) link_to(part - width);
        if (y > 0) link_to(part - width * depth);
      }
    }
    header_.links.assign(links.begin(), links.end());
  }

  std::vector<double> DensitiesAt(int step) {
    std::vector<double> densities(appeal_.size(), scenario_.background);
    for (Crowd& crowd : crowds_) {
      if (Length(crowd.goal - crowd.center) <= scenario_.crowd_speed) crowd.goal = AnyPlace();
      crowd.center +=
          (crowd.goal - crowd.center) * (scenario_.crowd_speed / Length(crowd.goal - crowd.center));
      const double swell =
          std::pow(std::sin(std::numbers::pi * (step / crowd.period + crowd.phase)), 2);
      for (std::size_t index = 0; index < densities.size(); ++index) {
        const double distance =
            Length(header_.containers[index].center - crowd.center) / crowd.radius;
        if (distance < 4)
          densities[index] += crowd.height * swell * std::exp(-distance * distance / 2);
      }
    }
    return densities;
  }

  // A count that scatters about its mean as counts do.
  static float Scattered(double mean, double deviation) {
    return static_cast<float>(std::max(0.0, std::round(mean + std::sqrt(mean) * deviation)));
  }

  TraceStep Step(int number) {
    const double swing = 1 - std::abs(2.0 * number / scenario_.steps - 1);
    TraceStep step{.workers = scenario_.least_workers +
                              static_cast<std::uint32_t>(std::lround(
                                  swing * (scenario_.most_workers - scenario_.least_workers)))};
    std::normal_distribution<double> normal;
    std::vector<double> densities = DensitiesAt(number);
    for (std::size_t index = 0; index < densities.size(); ++index) {
      densities[index] *= appeal_[index];
      deviation_[index] = kPersistence * deviation_[index] +
                          std::sqrt(1 - kPersistence * kPersistence) * normal(random_);
      step.load.push_back(
          Scattered(densities[index] * header_.containers[index].size.x, deviation_[index]));
    }
    for (std::size_t link = 0; link < header_.links.size(); ++link) {
      const auto [a, b] = header_.links[link];
      step.traffic.push_back(Scattered(
          kCrossingRate * ease_[link] * std::sqrt(densities[a] * densities[b]), normal(random_)));
    }
    return step;
  }

  const Scenario& scenario_;
  std::mt19937 random_;
  TraceHeader header_;
  std::vector<Crowd> crowds_;
  // By container.
  std::vector<double> appeal_;
  std::vector<double> deviation_;
  // By link.
  std::vector<double> ease_;
};

}  // namespace

Trace Generate(const Scenario& scenario) { return Generator(scenario).Run(); }

}  // namespace tessera::planner
