#include "common/geometry/bounds_index.h"

#include <boost/geometry/algorithms/distance.hpp>
#include <boost/geometry/algorithms/equals.hpp>
#include <boost/geometry/geometries/box.hpp>
#include <boost/geometry/geometries/point.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/geometry/strategies/index/cartesian.hpp>
#include <boost/geometry/strategies/relate/cartesian.hpp>
#include <boost/iterator/function_output_iterator.hpp>
#include <vector>

namespace tessera {
namespace {

namespace bg = boost::geometry;

using Point = bg::model::point<double, 3, bg::cs::cartesian>;
using Envelope = bg::model::box<Point>;
using Entry = std::pair<Envelope, ContainerKey>;

Point ToPoint(const Vec3& position) { return {position.x, position.y, position.z}; }
Envelope ToEnvelope(const Bounds& bounds) { return {ToPoint(bounds.low), ToPoint(bounds.high)}; }

}  // namespace

struct BoundsIndex::Tree : bg::index::rtree<Entry, bg::index::linear<8>> {
  using rtree::rtree;
};

BoundsIndex::BoundsIndex(std::span<const std::pair<Bounds, ContainerKey>> entries) {
  std::vector<Entry> envelopes;
  envelopes.reserve(entries.size());
  for (const auto& [bounds, container] : entries) {
    envelopes.emplace_back(ToEnvelope(bounds), container);
  }
  // Given all entries at once, the tree packs them instead of inserting one at a time.
  tree_ = std::make_unique<Tree>(envelopes.begin(), envelopes.end());
}

BoundsIndex::BoundsIndex(const BoundsIndex& other) : tree_(std::make_unique<Tree>(*other.tree_)) {}

BoundsIndex::~BoundsIndex() = default;

void BoundsIndex::Insert(const Bounds& bounds, ContainerKey container) {
  tree_->insert(Entry(ToEnvelope(bounds), container));
}

void BoundsIndex::Remove(const Bounds& bounds, ContainerKey container) {
  tree_->remove(Entry(ToEnvelope(bounds), container));
}

std::size_t BoundsIndex::CountOverlapping(const Bounds& bounds, std::size_t most) const {
  if (tree_->empty()) return 0;
  std::size_t count = 0;
  const auto end = tree_->qend();
  for (auto entry = tree_->qbegin(bg::index::intersects(ToEnvelope(bounds)));
       count < most && entry != end; ++entry) {
    ++count;
  }
  return count;
}

void BoundsIndex::VisitOverlapping(const Bounds& bounds,
                                   absl::FunctionRef<void(ContainerKey)> visit) const {
  if (tree_->empty()) return;
  const auto report = [&](const Entry& entry) { visit(entry.second); };
  tree_->query(bg::index::intersects(ToEnvelope(bounds)),
               boost::make_function_output_iterator(report));
}

void BoundsIndex::VisitByDistance(const Vec3& position,
                                  absl::FunctionRef<bool(ContainerKey, double)> visit) const {
  if (tree_->empty()) return;
  const Point point = ToPoint(position);
  const auto end = tree_->qend();
  for (auto entry = tree_->qbegin(bg::index::nearest(point, tree_->size())); entry != end;
       ++entry) {
    if (!visit(entry->second, bg::distance(point, entry->first))) return;
  }
}

}  // namespace tessera
