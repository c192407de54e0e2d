#include "worker/mail/stand_ins.h"

#include "worker/sim/creation.h"

namespace tessera::worker {

std::optional<Resident> FindOrAddStandIn(const Game::Declarations& game, Residents& residents,
                                         EntityId id, Tick tick) {
  OpenContainer* home = residents.FindContainer(HomeContainerOf(id));
  if (home == nullptr || IsMarked(*home) || game.players.kinds.empty()) return std::nullopt;
  if (!residents.Find(id)) {
    // More hops than any earlier stand-in, which the store may still know of.
    const Hops hops = Raw(tick);
    home->contents.ground()
        .TableFor(residents.layouts()[game.players.kinds.front()], v1::PRESENCE_ENDED, id)
        .Add(id, hops, Vec3(), game.players.default_state.data());
  }
  return residents.Find(id);
}

}  // namespace tessera::worker
