// One worker's part of the world: its entities, and everything that acts on them.
#pragma once

#include <utility>

#include "tessera/game.h"
#include "worker/mail/post_office.h"
#include "worker/players/players.h"
#include "worker/sim/boarding.h"
#include "worker/sim/bulletin.h"
#include "worker/sim/container_edits.h"
#include "worker/sim/crossings.h"
#include "worker/sim/groups.h"
#include "worker/sim/portals.h"
#include "worker/sim/sight.h"
#include "worker/sim/sleepers.h"

namespace tessera::worker {

struct World {
  // The game's settings must have been applied.
  World(const Game::Declarations& game, const v1::WorldSpec& spec, const Geometry& geometry,
        SimulationHost host)
      : game(game),
        tick_hz(spec.tick_hz()),
        flush_seconds(spec.flush_seconds()),
        linger_seconds(spec.players().linger_seconds()),
        geometry(geometry),
        host(std::move(host)) {}

  const Game::Declarations& game;
  const double tick_hz;
  const double flush_seconds;
  const double linger_seconds;
  const Geometry& geometry;
  const SimulationHost host;
  // The one that is running, or that ran last.
  Tick tick{};

  Residents residents{game.kinds};
  Sleepers sleepers{residents, tick_hz};
  Bulletin bulletin;
  Groups groups{residents};
  Crossings crossings{residents, geometry, groups};
  Boarding boarding{residents, geometry, crossings};
  Portals portals{residents, geometry};
  Sight sight{game, residents, host};
  ContainerEdits edits{geometry};
  PostOffice mail{game, residents, sleepers, MailTiming(tick_hz, flush_seconds)};
  Players players{{game, geometry, host, residents, sleepers, crossings}, tick_hz, linger_seconds};
};

}  // namespace tessera::worker
