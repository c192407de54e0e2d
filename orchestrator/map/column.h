// Writes the packed columns of map.proto.
#pragma once

#include <bit>
#include <string>
#include <type_traits>

namespace tessera::orchestrator {

static_assert(std::endian::native == std::endian::little);

template <typename Number>
void AppendTo(std::string* column, std::type_identity_t<Number> value) {
  column->append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace tessera::orchestrator
