// The database of a simulated world: real SQLite in memory, behind connections that fail.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "orchestrator/store/sql/database.h"
#include "testing/cluster/timeline.h"

namespace tessera::sim {

class Disk {
 public:
  enum class Trouble : std::uint8_t { kOutage, kErrors, kUnknownCommits };

  explicit Disk(Timeline& timeline);

  // Takes the lead: earlier connections fail from now on, as they do once their process is dead.
  std::unique_ptr<store::Database> Connect(const Process& process);
  void Inflict(Trouble trouble, Duration length);

  // Never fails.
  store::Database& truth() { return *database_; }

  // After each real commit, whatever its writer was told, and whether it touched saved entities.
  std::function<void(bool touched_entities)> on_commit;
  // To break a rule: statements that contain this text silently do nothing.
  std::string ignored_statement;

 private:
  class Connection;

  bool Strikes(Trouble trouble, double chance);

  Timeline& timeline_;
  std::unique_ptr<store::Database> database_;
  std::uint64_t term_ = 0;
  Trouble trouble_ = Trouble::kOutage;
  Duration trouble_until_{};
};

}  // namespace tessera::sim
