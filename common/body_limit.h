// The limit that the HTTP server and telemetry documents have in common.
#pragma once

#include <cstddef>

namespace tessera {

// An HTTP request with a larger body is answered 413, and a larger document is refused however it
// comes.
inline constexpr std::size_t kMaxBodyBytes = 8'388'608;

}  // namespace tessera
