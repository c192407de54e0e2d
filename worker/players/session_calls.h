// Serves the calls that the game makes about players, for one floor at a time.
#pragma once

#include <cstddef>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "worker/players/line.h"

namespace tessera::worker {

// By the gateway's incarnation.
using Lines = absl::btree_map<std::uint64_t, Line>;

// Null if the session has no link, or this worker no stream to its gateway.
Line* LineOf(Lines& lines, const v1::Session& session);

// What one tick has for the game on one floor. Each list is in ascending order of character.
struct Agenda {
  std::vector<EntityId> logins;
  std::vector<EntityId> opened;
  std::vector<EntityId> closed;
  std::vector<EntityId> sessions;
  std::vector<internal::ArrivedCommand> commands;
};

using Agendas = absl::flat_hash_map<const Floor*, Agenda>;

class SessionCalls final : public internal::PlayerRuntime {
 public:
  // For one client in one tick. Further ones are dropped.
  static constexpr int kMaxEventsPerTick = 256;

  SessionCalls(const Game::Declarations& game, Residents& residents, Lines& lines,
               const Agendas& agendas)
      : game_(game), residents_(residents), lines_(lines), agendas_(agendas) {}

  void TurnTo(const Floor& floor) { floor_ = &floor; }

  std::span<const EntityId> Sessions() override;
  std::span<const internal::ArrivedCommand> Commands() override;
  void Reject(EntityId character, std::uint64_t sequence, Rejection reason) override;
  internal::SessionFacts FactsOf(EntityId character) override;
  void Control(EntityId character, EntityId id) override;
  void SetProfile(EntityId character, std::size_t profile) override;
  void SetBudget(EntityId character, std::size_t bytes) override;
  void Kick(EntityId character, std::uint32_t code) override;
  void Place(EntityId character, const Vec3& position) override;
  void Follow(EntityId character, EntityId id) override;
  void Tell(EntityId character, std::size_t event, const void* body) override;
  std::optional<internal::StoredRecord> RecordOf(EntityId character) override;
  bool SetRecord(EntityId character, const internal::StoredRecord& record) override;

 private:
  // A character of this floor; and one that also has a session.
  std::optional<Resident> FindOwn(EntityId id) const;
  std::optional<Resident> FindPlaying(EntityId id) const;

  const Game::Declarations& game_;
  Residents& residents_;
  Lines& lines_;
  const Agendas& agendas_;
  const Floor* floor_ = nullptr;
};

}  // namespace tessera::worker
