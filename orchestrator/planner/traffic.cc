#include "orchestrator/planner/traffic.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tessera::planner {
namespace {

// A new sample counts for one part in this many. Crossings are few, so it takes long to tell.
constexpr std::uint32_t kWindow = 40;

// In entities a second.
constexpr float kTrickle = 0.01F;
constexpr float kSilent = kTrickle / 100;

// Boxes that meet only at an edge or a corner have next to nothing crossing between them.
bool ShareAFace(const Box& a, const Box& b) {
  constexpr double kLeastOverlap = 1e-3;
  int overlaps = 0;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const double reach = (a.size.*axis + b.size.*axis) / 2;
    if (std::abs(a.center.*axis - b.center.*axis) < reach * (1 - kLeastOverlap)) ++overlaps;
  }
  return overlaps >= 2;
}

void AddFacesOf(Index index, const std::vector<bool>& known, const Fleet& fleet,
                const Geometry& geometry, std::vector<Seam>& faces) {
  const ContainerKey container = fleet.placements[index].container;
  for (const ContainerKey neighbour : geometry.NeighboursOf(container)) {
    const Index other = fleet.IndexOf(neighbour);
    // Of two new containers, the later adds the face.
    if (other == kNoIndex || (!known[other] && other > index)) continue;
    if (ShareAFace(geometry.BoxOf(container), geometry.BoxOf(neighbour))) {
      faces.push_back({index, other});
    }
  }
}

std::vector<Seam> SeamsOf(const Graph& graph) {
  std::vector<Index> same(graph.size());
  std::iota(same.begin(), same.end(), 0);
  return graph.Renumbered(same);
}

}  // namespace

void Traffic::Renumber(std::span<const Index> numbers, const std::vector<bool>& reshaped,
                       const Fleet& fleet, const Geometry& geometry) {
  std::vector<bool> known(fleet.placements.size());
  std::vector<Index> unchanged(numbers.size(), kNoIndex);
  for (Index index = 0; index < numbers.size(); ++index) {
    if (numbers[index] == kNoIndex || reshaped[index]) continue;
    unchanged[index] = numbers[index];
    known[numbers[index]] = true;
  }
  std::vector<Seam> faces = faces_.Renumbered(unchanged);
  for (Index index = 0; index < known.size(); ++index) {
    if (!known[index]) AddFacesOf(index, known, fleet, geometry, faces);
  }
  faces_ = Graph(known.size(), faces);
  Rebuild(graph_.Renumbered(numbers));
}

void Traffic::Rebuild(std::vector<Seam> seams) {
  std::erase_if(seams, [](const Seam& seam) { return seam.traffic <= kSilent; });
  const std::vector<Seam> faces = SeamsOf(faces_);
  seams.insert(seams.end(), faces.begin(), faces.end());
  graph_ = Graph(faces_.size(), seams);

  const std::span<Link> links = graph_.links();
  floors_.assign(links.size(), 0);
  for (const Seam& face : faces) {
    for (Link* link : {graph_.Find(face.a, face.b), graph_.Find(face.b, face.a)}) {
      link->traffic = std::max(link->traffic, kTrickle);
      floors_[link - links.data()] = kTrickle;
    }
  }
}

void Traffic::Observe(std::span<const Seam> seams) {
  if (seams.empty() && !measured()) return;
  samples_ = std::min<std::uint32_t>(samples_ + 1, kWindow);
  const float gain = 1.0F / static_cast<float>(samples_);

  const std::span<Link> links = graph_.links();
  std::size_t silent = 0;
  for (std::size_t index = 0; index < links.size(); ++index) {
    float& traffic = links[index].traffic;
    traffic = std::max(kSilent, traffic + gain * (floors_[index] - traffic));
    if (traffic == kSilent) ++silent;
  }
  std::vector<Seam> added;
  for (const Seam& seam : seams) {
    const float traffic = gain * seam.traffic;
    if (Link* link = graph_.Find(seam.a, seam.b)) {
      link->traffic += traffic;
      graph_.Find(seam.b, seam.a)->traffic += traffic;
    } else if (seam.a != seam.b && traffic > kSilent) {
      added.push_back({seam.a, seam.b, traffic});
    }
  }
  if (added.empty() && silent <= links.size() / 4) return;
  std::ranges::copy(SeamsOf(graph_), std::back_inserter(added));
  Rebuild(std::move(added));
}

}  // namespace tessera::planner
