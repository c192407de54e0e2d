// Unpacks a worker's feed into the mirror. What a client would refuse is refused here, at the cost
// of one stream and not of every client.
#pragma once

#include "gateway/interest/mirror.h"
#include "tessera/v1/feeds.pb.h"
#include "tessera/v1/schema.pb.h"

namespace tessera::gateway {

// False if it is malformed or does not fit the schema, in which case a part has been applied.
bool ReadFeed(WorkerId worker, const v1::Feed& feed, const v1::Schema& schema, Mirror& mirror);

}  // namespace tessera::gateway
