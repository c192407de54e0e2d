// Which containers have a seam between them, and what it costs to have it between two workers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "orchestrator/planner/plan.h"

namespace tessera::planner {

struct Seam {
  Index a = 0;
  Index b = 0;
  // Entities a second, both ways together.
  float traffic = 0;
};

// A seam, seen from one of its ends.
struct Link {
  Index to = 0;
  float traffic = 0;
};

class Graph {
 public:
  Graph() = default;
  // Seams between the same two containers add up. One from a container to itself is dropped.
  Graph(std::size_t containers, std::span<const Seam> seams);

  std::size_t size() const { return starts_.size() - 1; }

  // In ascending order of `to`.
  std::span<const Link> LinksOf(Index container) const {
    return {links_.data() + starts_[container], links_.data() + starts_[container + 1]};
  }
  // Null if there is no such seam. Whoever changes a link changes its twin alike.
  Link* Find(Index from, Index to) {
    const std::span<Link> own = links().subspan(starts_[from], starts_[from + 1] - starts_[from]);
    const auto found = std::ranges::lower_bound(own, to, {}, &Link::to);
    return found != own.end() && found->to == to ? &*found : nullptr;
  }
  std::span<Link> links() { return links_; }

  // Each seam once, with its ends renumbered. Those with an end at kNoIndex are left out.
  std::vector<Seam> Renumbered(std::span<const Index> numbers) const;

 private:
  std::vector<std::uint32_t> starts_ = {0};
  std::vector<Link> links_;
};

}  // namespace tessera::planner
