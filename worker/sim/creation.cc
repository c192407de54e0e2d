#include "worker/sim/creation.h"

#include "common/geometry/keys.h"

namespace tessera::worker {
namespace {

constexpr std::byte kKept{0};
constexpr std::byte kForgotten{1};

TableKey KeyOfMarks(const Contents& contents) {
  return {contents.layouts().mark().slot, v1::PRESENCE_ENDED};
}

// Null if there is no mark.
Table* FindMarks(const OpenContainer& container) {
  Table* marks = container.contents.ground().FindTable(KeyOfMarks(container.contents));
  return marks != nullptr && !marks->empty() ? marks : nullptr;
}

}  // namespace

bool IsMarked(const OpenContainer& container) { return FindMarks(container) != nullptr; }

bool NeedsCreating(const OpenContainer& container) {
  return IsOnDemand(container.key) && !IsBoxless(container.key) && !IsMarked(container);
}

void MarkCreated(OpenContainer& container, EntityId mark) {
  Floor& ground = container.contents.ground();
  ground.TableAt(KeyOfMarks(container.contents)).Add(mark, Hops{0}, ground.info.box.center, &kKept);
}

void MarkForgotten(OpenContainer& container) {
  if (IsHome(container.key)) return;
  Table* marks = FindMarks(container);
  if (marks != nullptr && *marks->StateAt(0) != kForgotten) *marks->EditState(0) = kForgotten;
}

void ForgetIfEmpty(OpenContainer& container) {
  Table* marks = FindMarks(container);
  if (marks == nullptr || *marks->StateAt(0) != kForgotten) return;
  if (container.contents.row_count() != marks->size()) return;
  while (!marks->empty()) marks->Remove(0);
}

}  // namespace tessera::worker
