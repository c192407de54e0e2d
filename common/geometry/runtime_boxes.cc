#include "common/geometry/runtime_boxes.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/geometry/spec.h"

namespace tessera {
namespace {

// With more runtime boxes at a container than this, listing them at each edit costs more than the
// list spares in searches.
constexpr std::size_t kMostIntrudersToList = 512;

// As an intruder, it has every position's home searched for.
const OrientedBox& Everywhere() {
  static const OrientedBox everywhere(Box{.size = {1e18, 1e18, 1e18}});
  return everywhere;
}

Bounds BoundsOf(const OrientedBox& shape) { return SearchBounds(shape.WorldBounds()); }

}  // namespace

// FNV-1a, with the bits that do not fit folded in.
ContainerKey RuntimeKeyOf(std::string_view name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : name) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  constexpr std::uint64_t kRest = (std::uint64_t{1} << kContainerTypeShift) - 1;
  return KeyOf(ContainerType::kRuntime, (hash ^ hash >> kContainerTypeShift) & kRest);
}

const RuntimeBoxes::Entry* RuntimeBoxes::Find(ContainerKey key) const {
  const auto found = boxes_.find(key);
  return found == boxes_.end() ? nullptr : found->second.get();
}

const RuntimeBoxes::Entry* RuntimeBoxes::Find(std::string_view name) const {
  const Entry* box = Find(RuntimeKeyOf(name));
  return box != nullptr && box->name == name ? box : nullptr;
}

std::vector<ContainerKey> RuntimeBoxes::Keys() const {
  std::vector<ContainerKey> keys;
  keys.reserve(boxes_.size());
  for (const auto& [key, box] : boxes_) keys.push_back(key);
  std::ranges::sort(keys);
  return keys;
}

// A box that is in the index meets itself.
std::size_t RuntimeBoxes::CountContacts(const OrientedBox& shape) const {
  return layout_->CountOverlapping(BoundsOf(shape), kMaxContactsOfBox) +
         index_.CountOverlapping(BoundsOf(shape), kMaxRuntimeContainers);
}

absl::Status RuntimeBoxes::CheckRoom(const Entry& box) const {
  const Entry* old = Find(RuntimeKeyOf(box.name));
  if (old != nullptr && old->name != box.name) {
    return absl::AlreadyExistsError(
        absl::StrCat("its name has the same hash as \"", old->name, "\"; choose another"));
  }
  if (old == nullptr && boxes_.size() == kMaxRuntimeContainers) {
    return absl::ResourceExhaustedError(
        absl::StrCat("there are already ", kMaxRuntimeContainers, " runtime containers"));
  }
  if (layout_->CountOverlapping(BoundsOf(box.shape), kMaxContactsOfBox + 1) > kMaxContactsOfBox) {
    return absl::InvalidArgumentError(absl::StrCat("size: expected a box that spans at most ",
                                                   kMaxContactsOfBox, " cells and authored boxes"));
  }
  const std::size_t freed = old == nullptr ? 0 : CountContacts(old->shape) - 1;
  if (contacts_ - freed + CountContacts(box.shape) > kMaxRuntimeContacts) {
    return absl::ResourceExhaustedError(
        absl::StrCat("too many runtime containers overlap; expected at most ", kMaxRuntimeContacts,
                     " contacts in all"));
  }
  return absl::OkStatus();
}

void RuntimeBoxes::Put(Entry box) {
  const ContainerKey key = RuntimeKeyOf(box.name);
  Remove(key);
  contacts_ += CountContacts(box.shape);
  Unsettle(key, box.shape);
  index_.Insert(BoundsOf(box.shape), key);
  boxes_[key] = std::make_shared<const Entry>(std::move(box));
}

void RuntimeBoxes::Remove(ContainerKey key) {
  const auto removed = boxes_.extract(key);
  if (removed.empty()) return;
  const OrientedBox& shape = removed.mapped()->shape;
  index_.Remove(BoundsOf(shape), key);
  contacts_ -= CountContacts(shape);
  Unsettle(key, shape);
}

void RuntimeBoxes::Unsettle(ContainerKey key, const OrientedBox& shape) {
  std::vector<ContainerKey> near = {key};
  layout_->AppendOverlapping(BoundsOf(shape), near);
  AppendOverlapping(BoundsOf(shape), near);
  unsettled_.insert(near.begin(), near.end());
}

void RuntimeBoxes::Settle() {
  for (const ContainerKey key : std::exchange(unsettled_, {})) {
    intruders_.erase(key);
    const Entry* box = Find(key);
    if (box == nullptr && !layout_->Contains(key)) continue;
    const OrientedBox host = box != nullptr ? box->shape : layout_->ShapeOf(key);
    std::vector<const OrientedBox*> smaller = FindIntruders(key, host);
    if (smaller.empty()) continue;
    intruders_[key] = std::make_shared<const Intruders>(host, std::move(smaller));
  }
}

std::vector<const OrientedBox*> RuntimeBoxes::FindIntruders(ContainerKey key,
                                                            const OrientedBox& host) const {
  // A box unsettles the containers that its bounds meet, so only those may point to it.
  const Bounds bounds = host.WorldBounds();
  if (index_.CountOverlapping(bounds, kMostIntrudersToList) == kMostIntrudersToList) {
    return {&Everywhere()};
  }
  std::vector<const OrientedBox*> smaller;
  if (!layout_->Contains(key)) smaller = layout_->SmallerAmong(layout_->FindTouching(host), host);
  index_.VisitOverlapping(bounds, [&](ContainerKey other) {
    const OrientedBox& shape = Find(other)->shape;
    if (shape.volume() < host.volume() && shape.Touches(host)) smaller.push_back(&shape);
  });
  return smaller;
}

const Intruders* RuntimeBoxes::IntrudersOf(ContainerKey key) const {
  if (intruders_.empty()) return nullptr;
  const auto found = intruders_.find(key);
  return found == intruders_.end() ? nullptr : found->second.get();
}

void RuntimeBoxes::ImproveHome(const Vec3& position, Home& best) const {
  const auto shape_of = [&](ContainerKey box) -> const OrientedBox& { return Find(box)->shape; };
  tessera::ImproveHome(position, index_, shape_of, best);
}

void RuntimeBoxes::AppendOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const {
  index_.VisitOverlapping(bounds, [&](ContainerKey box) { found.push_back(box); });
}

void RuntimeBoxes::AppendTouching(const OrientedBox& shape,
                                  std::vector<ContainerKey>& found) const {
  index_.VisitOverlapping(BoundsOf(shape), [&](ContainerKey box) {
    if (Find(box)->shape.Touches(shape)) found.push_back(box);
  });
}

}  // namespace tessera
