#include "worker/sim/preparations.h"

#include <utility>

#include "worker/sim/game_code_scope.h"
#include "worker/sim/places.h"

namespace tessera::worker {

void Preparations::Prepare(ContainerKey container) {
  if (pieces_.contains(container)) return;
  const Geometry& geometry = world_.geometry;
  const Game::Declarations& game = world_.game;
  const ContainerKey whole = geometry.WholeOf(container);
  const bool is_a_place = geometry.Contains(whole) && !IsBoxless(whole);
  if (wholes_[whole].pieces++ == 0) {
    std::optional<ContainerInfo> info;
    if (is_a_place && (game.prepare || game.release)) {
      info = InfoOf(geometry, whole);
      info->part.reset();
    }
    wholes_[whole].content = Load(container, std::move(info), game.prepare);
  }
  std::optional<ContainerInfo> info;
  if (is_a_place && container != whole) info = InfoOf(geometry, container);
  pieces_[container] = {whole, Load(container, std::move(info), game.prepare_part)};
}

bool Preparations::IsPrepared(ContainerKey container) const {
  const auto piece = pieces_.find(container);
  return piece != pieces_.end() && piece->second.content.ready->load(std::memory_order_acquire) &&
         wholes_.at(piece->second.whole).content.ready->load(std::memory_order_acquire);
}

void Preparations::Release(ContainerKey container) {
  const auto piece = pieces_.extract(container);
  if (!piece) return;
  Unload(container, piece.mapped().content, world_.game.release_part);
  const ContainerKey whole = piece.mapped().whole;
  if (--wholes_.at(whole).pieces > 0) return;
  Unload(container, wholes_.extract(whole).mapped().content, world_.game.release);
}

Preparations::Content Preparations::Load(
    ContainerKey container, std::optional<ContainerInfo> info,
    const std::function<void(const ContainerInfo&, Ready)>& hook) {
  const bool waits = info && hook;
  // A new flag each time, so that a late signal for an earlier Prepare counts for nothing.
  Content content{std::make_shared<std::atomic<bool>>(!waits), std::move(info)};
  const GameCodeScope scope(world_.host, container);
  if (content.info && hook) hook(*content.info, Ready(content.ready));
  return content;
}

void Preparations::Unload(ContainerKey container, const Content& content,
                          const std::function<void(const ContainerInfo&)>& hook) {
  const GameCodeScope scope(world_.host, container);
  if (content.info && hook) hook(*content.info);
}

}  // namespace tessera::worker
