// The boxes that are made and removed while the world runs.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "common/geometry/layout.h"

namespace tessera {

inline constexpr std::size_t kMaxRuntimeContainers = 65'536;
// Pairs of a runtime box and any other container whose bounds meet.
inline constexpr std::size_t kMaxRuntimeContacts = 2'000'000;

// The key is stored, so the hash may never change.
ContainerKey RuntimeKeyOf(std::string_view name);

// Any part of a set of boxes that fitted fits too, in whatever order it is put. So every process
// accepts what the store has accepted.
class RuntimeBoxes {
 public:
  struct Entry {
    OrientedBox shape;
    std::string name;
  };

  // The layout, which is the public world's, must outlive this and its copies.
  explicit RuntimeBoxes(const Layout& layout) : layout_(&layout) {}

  bool empty() const { return boxes_.empty(); }
  const Entry* Find(ContainerKey key) const;
  const Entry* Find(std::string_view name) const;
  // In ascending order.
  std::vector<ContainerKey> Keys() const;

  // Whether Put would keep within the limits.
  absl::Status CheckRoom(const Entry& box) const;
  // Replaces a box of the same name. Settle() must follow a series of these two.
  void Put(Entry box);
  void Remove(ContainerKey key);
  void Settle();

  // The intruders of any container that the layout does not know of. Null if there are none.
  const Intruders* IntrudersOf(ContainerKey key) const;
  void ImproveHome(const Vec3& position, Home& best) const;
  // These two give no particular order.
  void AppendOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const;
  void AppendTouching(const OrientedBox& shape, std::vector<ContainerKey>& found) const;

 private:
  std::size_t CountContacts(const OrientedBox& shape) const;
  // Notes the containers whose intruders change when this box comes or goes.
  void Unsettle(ContainerKey key, const OrientedBox& shape);
  std::vector<const OrientedBox*> FindIntruders(ContainerKey key, const OrientedBox& host) const;

  const Layout* layout_;
  // Copies share the entries, so the intruders' pointers hold in each.
  absl::flat_hash_map<ContainerKey, std::shared_ptr<const Entry>> boxes_;
  absl::flat_hash_map<ContainerKey, std::shared_ptr<const Intruders>> intruders_;
  absl::flat_hash_set<ContainerKey> unsettled_;
  BoundsIndex index_;
  std::size_t contacts_ = 0;
};

}  // namespace tessera
