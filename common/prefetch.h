// Hides the wait for memory in a loop over pointers.
#pragma once

#include <cstddef>
#include <vector>

namespace tessera {

// Begins to fetch the object that the loop, now at `index`, will come to shortly. It may be null.
// Unless it is inlined first, GCC finds that it has no effect, and drops the call.
template <typename T>
[[gnu::always_inline]] inline void PrefetchAhead(const std::vector<T*>& objects,
                                                 std::size_t index) {
  constexpr std::size_t kDistance = 8;
  constexpr std::size_t kCacheLine = 64;
  if (index + kDistance >= objects.size() || objects[index + kDistance] == nullptr) return;
  const auto* bytes = reinterpret_cast<const char*>(objects[index + kDistance]);
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < sizeof(T); offset += kCacheLine) {
    __builtin_prefetch(bytes + offset);
  }
}

}  // namespace tessera
