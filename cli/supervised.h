// One process of a local mesh, through all its restarts.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "cli/backoff.h"
#include "cli/child.h"
#include "common/time.h"

namespace tessera::cli {

class Supervised {
 public:
  Supervised(std::string name, Command command);

  const std::string& name() const { return name_; }
  // Null while it is not running.
  const Child* child() const { return child_.get(); }

  // For the starts to come.
  void set_command(Command command) { command_ = std::move(command); }

  absl::Status Start(Instant now);
  // If it is running.
  void Signal(int signal) const;

  // How the process ended, once for each time that it has.
  std::optional<Exit> Reap();
  // Reaps it, if need be.
  bool HasExited() { return child_ == nullptr || Reap().has_value(); }

  void ScheduleRestart(const Exit& exit, Instant now);
  void RestartIfDue(Instant now);

 private:
  std::string name_;
  Command command_;
  std::unique_ptr<Child> child_;
  Instant started_;
  Backoff backoff_;
  std::optional<Instant> restart_at_;
};

}  // namespace tessera::cli
