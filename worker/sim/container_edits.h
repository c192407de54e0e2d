// The runtime containers that the game has asked to make or remove, until a save takes them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "common/geometry/geometry.h"
#include "tessera/place.h"
#include "tessera/v1/world.pb.h"

namespace tessera::worker {

class ContainerEdits {
 public:
  explicit ContainerEdits(const Geometry& geometry) : geometry_(geometry) {}

  // A null box removes it. Only the last wish for each name counts.
  bool Ask(std::string_view name, const ContainerBox* box);

  // Whether they are worth an early save: a game may ask on every tick for what it has already.
  bool changes_anything() const { return changes_anything_; }
  std::vector<v1::ContainerEdit> Take();

 private:
  const Geometry& geometry_;
  absl::btree_map<std::string, v1::ContainerEdit> edits_;
  bool changes_anything_ = false;
  absl::Status last_refusal_;
};

}  // namespace tessera::worker
