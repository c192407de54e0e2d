// The files of the /play page.
#pragma once

#include <span>

#include "common/http/assets.h"

namespace tessera::gateway {

std::span<const http::Asset> PlayAssets();

}  // namespace tessera::gateway
