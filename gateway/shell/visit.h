// A new socket's one HTTP request: for a page, or to become a WebSocket.
#pragma once

#include "gateway/shell/site.h"

namespace tessera::gateway {

void ServeVisit(Site& site, ByteStream stream);

}  // namespace tessera::gateway
