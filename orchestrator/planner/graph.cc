#include "orchestrator/planner/graph.h"

#include <algorithm>
#include <numeric>

namespace tessera::planner {

Graph::Graph(std::size_t containers, std::span<const Seam> seams) : starts_(containers + 1) {
  // A counting sort by container.
  std::vector<std::uint32_t> ends(containers + 1);
  for (const Seam& seam : seams) {
    ++ends[seam.a + 1];
    ++ends[seam.b + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Link> sorted(2 * seams.size());
  for (const Seam& seam : seams) {
    sorted[ends[seam.a]++] = {seam.b, seam.traffic};
    sorted[ends[seam.b]++] = {seam.a, seam.traffic};
  }

  links_.reserve(sorted.size());
  for (Index container = 0; container < containers; ++container) {
    const std::uint32_t begin = container == 0 ? 0 : ends[container - 1];
    const std::span<Link> own = std::span(sorted).subspan(begin, ends[container] - begin);
    std::ranges::sort(own, {}, &Link::to);
    for (const Link& link : own) {
      if (links_.size() > starts_[container] && links_.back().to == link.to) {
        links_.back().traffic += link.traffic;
      } else if (link.to != container) {
        links_.push_back(link);
      }
    }
    starts_[container + 1] = links_.size();
  }
}

std::vector<Seam> Graph::Renumbered(std::span<const Index> numbers) const {
  std::vector<Seam> seams;
  seams.reserve(links_.size() / 2);
  for (Index from = 0; from < size(); ++from) {
    if (numbers[from] == kNoIndex) continue;
    for (const Link& link : LinksOf(from)) {
      if (link.to < from || numbers[link.to] == kNoIndex) continue;
      seams.push_back({numbers[from], numbers[link.to], link.traffic});
    }
  }
  return seams;
}

}  // namespace tessera::planner
