#include "cli/supervised.h"

#include <utility>

#include "common/log.h"
#include "common/status.h"

namespace tessera::cli {

Supervised::Supervised(std::string name, Command command)
    : name_(std::move(name)), command_(std::move(command)) {}

absl::Status Supervised::Start(Instant now) {
  started_ = now;
  restart_at_.reset();
  TESSERA_ASSIGN_OR_RETURN(child_, Child::Start(command_));
  log::Info("started a process", {{"name", name_}, {"pid", child_->pid()}});
  return absl::OkStatus();
}

void Supervised::Signal(int signal) const {
  if (child_ != nullptr) child_->Signal(signal);
}

std::optional<Exit> Supervised::Reap() {
  if (child_ == nullptr) return std::nullopt;
  const std::optional<Exit> exit = child_->Poll();
  if (exit) child_.reset();
  return exit;
}

void Supervised::ScheduleRestart(const Exit& exit, Instant now) {
  const Duration wait = backoff_.AfterDeath(now - started_);
  restart_at_ = now + wait;
  log::Warning("restarting a process",
               {{"name", name_}, {"cause", Describe(exit)}, {"wait_seconds", ToSeconds(wait)}});
}

void Supervised::RestartIfDue(Instant now) {
  if (!restart_at_ || now < *restart_at_) return;
  // It ran before, so its program is probably being replaced.
  if (const absl::Status started = Start(now); !started.ok()) {
    log::Error("could not restart a process", {{"name", name_}, {"error", started}});
    restart_at_ = now + backoff_.AfterDeath(Duration::zero());
  }
}

}  // namespace tessera::cli
