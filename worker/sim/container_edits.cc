#include "worker/sim/container_edits.h"

#include <algorithm>
#include <utility>

#include "common/geometry/spec.h"
#include "common/log.h"
#include "common/vectors.h"

namespace tessera::worker {
namespace {

constexpr std::size_t kMaxUnsavedEdits = 65'536;

v1::ContainerEdit EditOf(std::string_view name, const ContainerBox* box) {
  v1::ContainerEdit edit;
  v1::BoxSpec& spec = *edit.mutable_box();
  spec.set_id(std::string(name));
  edit.set_remove(box == nullptr);
  if (box == nullptr) return edit;
  Assign(box->center, *spec.mutable_center());
  Assign(box->size, *spec.mutable_size());
  const auto [x, y, z, w] = box->rotation;
  Assign(Quaternion{x, y, z, w}, *spec.mutable_rotation());
  return edit;
}

bool IsSoAlready(const Geometry& geometry, const v1::ContainerEdit& edit) {
  const std::optional<ContainerKey> container = geometry.Find(edit.box().id());
  if (!container || edit.remove()) return !container && edit.remove();
  const Box has = geometry.WholeBoxOf(*container);
  const Box wants = ToBox(edit.box());
  return has.center == wants.center && has.size == wants.size && has.rotation == wants.rotation;
}

}  // namespace

bool ContainerEdits::Ask(std::string_view name, const ContainerBox* box) {
  v1::ContainerEdit edit = EditOf(name, box);
  // A removal may be of a container that this worker has yet to hear of, if any can have that name.
  const ContainerBox any_box{.size = {1, 1, 1}};
  if (edit.remove() && FindProblem(EditOf(name, &any_box).box())) return false;
  absl::Status status = edit.remove() ? absl::OkStatus() : geometry_.Check(edit);
  if (edits_.size() >= kMaxUnsavedEdits) {
    status = absl::ResourceExhaustedError("too many such changes are waiting to be saved");
  }
  if (!status.ok()) {
    if (std::exchange(last_refusal_, status) != status) {
      log::Error("the game's change to a container was refused", {{"cause", status}});
    }
    return false;
  }
  changes_anything_ |= !IsSoAlready(geometry_, edit);
  edits_[std::string(name)] = std::move(edit);
  return true;
}

std::vector<v1::ContainerEdit> ContainerEdits::Take() {
  std::vector<v1::ContainerEdit> edits;
  for (auto& [name, edit] : std::exchange(edits_, {})) edits.push_back(std::move(edit));
  // Removals go first, since they may make room.
  std::ranges::stable_partition(edits, &v1::ContainerEdit::remove);
  changes_anything_ = false;
  return edits;
}

}  // namespace tessera::worker
