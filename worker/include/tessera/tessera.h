// The whole SDK. Start reading at game.h.
#pragma once

// IWYU pragma: begin_exports
#include "tessera/container.h"
#include "tessera/entities.h"
#include "tessera/game.h"
#include "tessera/ids.h"
#include "tessera/kind.h"
#include "tessera/limits.h"
#include "tessera/message.h"
#include "tessera/place.h"
#include "tessera/players.h"
#include "tessera/pose.h"
#include "tessera/random.h"
#include "tessera/setting.h"
#include "tessera/vec3.h"
#include "tessera/worker.h"
// IWYU pragma: end_exports
