// The forms that entities take: the game's kinds, and those that this build cannot read.
#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>

#include "tessera/internal/runtime.h"
#include "tessera/v1/entities.pb.h"

namespace tessera::worker {

struct Layout {
  // Its place among the layouts, which for one of the game's kinds is the kind's index.
  std::size_t slot = 0;
  // A block of such entities, without its columns.
  v1::EntityBlock header;
  // Null for dormant entities, and for the runtime's own.
  const internal::KindDeclaration* kind = nullptr;
};

// References to layouts are good for as long as this object is.
class Layouts {
 public:
  explicit Layouts(std::span<const internal::KindDeclaration> kinds);

  const Layout& operator[](std::size_t slot) const { return layouts_[slot]; }

  // Of the entity that marks a container as created: see creation.h.
  const Layout& mark() const { return layouts_[mark_slot_]; }

  // The game's kind of that name, or null.
  const Layout* FindKind(const std::string& name) const;

  // The layout that keeps a block's entities as they are. Its first use is logged, with the cause.
  const Layout& DormantLike(const v1::EntityBlock& block);

 private:
  std::deque<Layout> layouts_;
  std::size_t mark_slot_;
};

}  // namespace tessera::worker
