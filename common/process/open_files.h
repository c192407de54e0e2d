// The limit on a process's open files, of which each connection takes one.
#pragma once

#include <cstddef>

namespace tessera {

// Raises it as far as the system allows, and returns it.
std::size_t RaiseOpenFileLimit();

}  // namespace tessera
