// Finds an entry in one of a record's lists.
#pragma once

#include <algorithm>
#include <string_view>

namespace tessera::roleplay {

// An iterator.
auto WithId(auto& list, std::string_view id) {
  return std::find_if(list.begin(), list.end(),
                      [&](const auto& entry) { return entry.id() == id; });
}

// A pointer, or null.
auto* FindById(auto& list, std::string_view id) {
  const auto found = WithId(list, id);
  return found == list.end() ? nullptr : &*found;
}

}  // namespace tessera::roleplay
