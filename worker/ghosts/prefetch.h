// Asks for memory a little before it is needed.
#pragma once

#include <cstddef>

namespace tessera::worker {

inline void Prefetch(const void* address) {
  __builtin_prefetch(address);
  // Without this, GCC takes a function that only prefetches to have no effect, and drops its calls.
  asm volatile("");
}

template <typename T>
void PrefetchWhole(const T& object) {
  constexpr std::size_t kCacheLineBytes = 64;
  for (std::size_t offset = 0; offset < sizeof(T); offset += kCacheLineBytes) {
    Prefetch(reinterpret_cast<const std::byte*>(&object) + offset);
  }
}

}  // namespace tessera::worker
