// Recognises and makes placeless entities.
#pragma once

#include <cstddef>
#include <string_view>

#include "common/geometry/keys.h"
#include "tessera/message.h"

namespace tessera::worker {

class Contents;

constexpr bool IsPlaceless(EntityId id) { return (Raw(id) & internal::kPlacelessBit) != 0; }
constexpr bool IsPlaceless(ContainerKey key) { return TypeOf(key) == ContainerType::kPlaceless; }

// It has an id, and its name, if it goes by one, is within the limits.
bool IsSound(const Addressee& addressee);

struct NewPlaceless {
  std::size_t kind;
  std::string_view name;
  const void* state;
};

// False if the container is full.
bool AddPlaceless(Contents& home, EntityId id, const NewPlaceless& entity);

}  // namespace tessera::worker
