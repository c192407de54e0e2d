// Joins one function of fuzzers.h to libFuzzer.
#include <cstddef>
#include <cstdint>

#include "tests/fuzz/fuzzers.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tessera::fuzz::TESSERA_FUZZ_FUNCTION({reinterpret_cast<const char*>(data), size});
  return 0;
}
