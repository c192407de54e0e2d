#include "examples/caravans/atlas.h"

#include <rapidjson/document.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string_view>
#include <utility>

#include "examples/caravans/towns_json.h"

namespace caravans {
namespace {

std::vector<Town> ReadTowns(const rapidjson::Value& list) {
  std::vector<Town> towns;
  for (const rapidjson::Value& town : list.GetArray()) {
    const rapidjson::Value& at = town["at"];
    towns.push_back({town["id"].GetString(),
                     town["name"].GetString(),
                     {at[0].GetDouble(), 0, at[1].GetDouble()}});
  }
  return towns;
}

std::vector<Route> ReadRoutes(const rapidjson::Value& list, const std::vector<Town>& towns) {
  std::map<std::string_view, TownIndex> index_of;
  for (std::size_t index = 0; index < towns.size(); ++index) {
    index_of[towns[index].id] = static_cast<TownIndex>(index);
  }

  std::vector<Route> routes;
  for (const rapidjson::Value& origin : list.GetArray()) {
    const TownIndex from = index_of.at(origin["from"].GetString());
    for (const auto& to : origin["to"].GetObject()) {
      routes.push_back({from, index_of.at(to.name.GetString()), to.value.GetDouble()});
    }
  }
  return routes;
}

// The data has towns that traffic only enters. Their visitors leave by the roads that lead in.
void OpenDeadEnds(std::size_t town_count, std::vector<Route>& routes) {
  std::vector<bool> has_way_out(town_count);
  for (const Route& route : routes) has_way_out[route.from] = true;

  std::vector<Route> ways_back;
  for (const Route& route : routes) {
    if (!has_way_out[route.to]) ways_back.push_back({route.to, route.from, route.traffic});
  }
  routes.insert(routes.end(), ways_back.begin(), ways_back.end());
}

// How often each route is taken in the long run. That is nearly its traffic, but not quite, since
// the counts into a town and out of it differ; so the flow is passed round until it has settled.
std::vector<double> SettledFlows(const std::vector<Route>& routes,
                                 const std::vector<RouteLottery>& ways_out) {
  constexpr int kRounds = 50;
  std::vector<double> flows(routes.size());
  std::ranges::transform(routes, flows.begin(), &Route::traffic);
  for (int round = 0; round < kRounds; ++round) {
    std::vector<double> arrivals(ways_out.size());
    for (std::size_t i = 0; i < routes.size(); ++i) arrivals[routes[i].to] += flows[i];
    for (std::size_t i = 0; i < routes.size(); ++i) {
      const Route& route = routes[i];
      flows[i] = arrivals[route.from] * route.traffic / ways_out[route.from].total_weight();
    }
  }
  return flows;
}

}  // namespace

void RouteLottery::Add(const Route& route, double weight) {
  running_weights_.push_back(total_weight() + weight);
  routes_.push_back(route);
}

const Route& RouteLottery::Draw(tessera::Random& random) const {
  const double ticket = random.Uniform(0, total_weight());
  const auto winner =
      std::upper_bound(running_weights_.begin(), running_weights_.end() - 1, ticket);
  return routes_[winner - running_weights_.begin()];
}

Atlas::Atlas() {
  rapidjson::Document document;
  document.Parse(TownsJson().data(), TownsJson().size());
  towns_ = ReadTowns(document["towns"]);
  std::vector<Route> routes = ReadRoutes(document["routes"], towns_);
  OpenDeadEnds(towns_.size(), routes);

  ways_out_.resize(towns_.size());
  for (const Route& route : routes) ways_out_[route.from].Add(route, route.traffic);

  // A route holds travellers in proportion to how often it is taken and how long it is.
  const std::vector<double> flows = SettledFlows(routes, ways_out_);
  for (std::size_t i = 0; i < routes.size(); ++i) {
    const double length = Length(towns_[routes[i].to].position - towns_[routes[i].from].position);
    settled_.Add(routes[i], flows[i] * length);
  }
}

TownIndex Atlas::Find(std::string_view id) const {
  return static_cast<TownIndex>(std::ranges::find(towns_, id, &Town::id) - towns_.begin());
}

TownIndex Atlas::Nearest(const tessera::Vec3& position, double radius) const {
  const auto distance_squared = [&](const Town& town) {
    return LengthSquared(town.position - position);
  };
  const auto nearest = std::ranges::min_element(towns_, {}, distance_squared);
  if (distance_squared(*nearest) > radius * radius) return kNoTown;
  return static_cast<TownIndex>(nearest - towns_.begin());
}

}  // namespace caravans
