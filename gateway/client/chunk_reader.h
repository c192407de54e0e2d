// Applies a chunk, the bit string of one region's changes, to a scene.
#pragma once

#include <string>
#include <vector>

#include "gateway/client/scene.h"
#include "tessera/client/bytes.h"
#include "tessera/client/schema.h"

namespace tessera::client {

struct HeardEvent {
  std::size_t type = 0;
  std::string record;
  Vec3 position;
};

// The changes are as of the region's tick. `input` fails if they are malformed.
void ReadChunk(ByteReader& input, const Schema& schema, Scene& scene, Scene::Region& region,
               std::vector<HeardEvent>& events);

}  // namespace tessera::client
