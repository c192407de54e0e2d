#include "worker/sim/layouts.h"

#include <string_view>

#include "common/entity_block.h"
#include "common/log.h"

namespace tessera::worker {
namespace {

std::string_view WhyDormant(const v1::EntityBlock& block, const Layout* namesake) {
  if (namesake == nullptr) return "the game has no kind of this name";
  const internal::KindDeclaration& kind = *namesake->kind;
  if (block.version() > kind.version) return "a newer version of the game wrote them";
  if (block.version() == kind.version) return "the state's size has changed, but not its version";
  if (!kind.migrate) return "their version is older, and the kind has no migrate function";
  return "the kind's migrate function returned nothing";
}

}  // namespace

Layouts::Layouts(std::span<const internal::KindDeclaration> kinds) : mark_slot_(kinds.size()) {
  for (const internal::KindDeclaration& kind : kinds) {
    Layout& layout = layouts_.emplace_back(Layout{.slot = layouts_.size(), .kind = &kind});
    layout.header.set_kind(kind.name);
    layout.header.set_version(kind.version);
    layout.header.set_state_size(kind.state_size);
    layout.header.set_transient(kind.transient);
  }
  Layout& mark = layouts_.emplace_back(Layout{.slot = mark_slot_});
  mark.header.set_kind(kCreationMarkKind);
  mark.header.set_state_size(sizeof(bool));
}

const Layout* Layouts::FindKind(const std::string& name) const {
  for (const Layout& layout : layouts_) {
    if (layout.kind != nullptr && layout.kind->name == name) return &layout;
  }
  return nullptr;
}

const Layout& Layouts::DormantLike(const v1::EntityBlock& block) {
  for (const Layout& layout : layouts_) {
    if (layout.kind == nullptr && HaveSameKind(layout.header, block)) return layout;
  }
  log::Warning("entities that this game cannot read are kept dormant",
               {{"kind", block.kind()},
                {"version", block.version()},
                {"state_bytes", block.state_size()},
                {"cause", WhyDormant(block, FindKind(block.kind()))}});
  Layout& layout = layouts_.emplace_back(Layout{.slot = layouts_.size()});
  layout.header.set_kind(block.kind());
  layout.header.set_version(block.version());
  layout.header.set_state_size(block.state_size());
  layout.header.set_transient(block.transient());
  return layout;
}

}  // namespace tessera::worker
