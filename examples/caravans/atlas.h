// The towns, and the traffic between them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/random.h"
#include "tessera/vec3.h"

namespace caravans {

using TownIndex = std::uint16_t;
inline constexpr TownIndex kNoTown = 0xffff;

inline constexpr tessera::Vec3 kMapSize{16'384, 0, 8192};

struct Town {
  std::string id;
  std::string name;
  tessera::Vec3 position;
};

struct Route {
  TownIndex from = 0;
  TownIndex to = 0;
  double traffic = 0;
};

// Routes to draw from at random, each with a weight of its own.
class RouteLottery {
 public:
  void Add(const Route& route, double weight);
  // There must be a route.
  const Route& Draw(tessera::Random& random) const;

  bool empty() const { return routes_.empty(); }
  double total_weight() const { return empty() ? 0 : running_weights_.back(); }

 private:
  std::vector<Route> routes_;
  std::vector<double> running_weights_;
};

class Atlas {
 public:
  // Reads the compiled-in towns.json.
  Atlas();

  const std::vector<Town>& towns() const { return towns_; }
  const tessera::Vec3& PositionOf(TownIndex town) const { return towns_[town].position; }
  // There must be such a town.
  TownIndex Find(std::string_view id) const;
  // kNoTown if there is none within `radius`.
  TownIndex Nearest(const tessera::Vec3& position, double radius) const;

  // Where to go next, by traffic. Every town has a way out.
  TownIndex NextAfter(TownIndex town, tessera::Random& random) const {
    return ways_out_[town].Draw(random).to;
  }

  // The route on which a traveller would be found, once all had been wandering for a long time.
  const Route& SettledRoute(tessera::Random& random) const { return settled_.Draw(random); }

 private:
  std::vector<Town> towns_;
  std::vector<RouteLottery> ways_out_;  // By town.
  RouteLottery settled_;
};

}  // namespace caravans
