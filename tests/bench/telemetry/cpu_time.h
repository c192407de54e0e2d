// Times a piece of work by the CPU that it takes, which other processes disturb least.
#pragma once

#include <ctime>

namespace tessera {

template <typename Work>
double CpuMillisecondsOf(Work work) {
  const std::clock_t start = std::clock();
  work();
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace tessera
