#include "orchestrator/leases/store_link.h"

#include <utility>

#include "common/log.h"
#include "common/status.h"

namespace tessera::orchestrator {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMaxQueued = 1024;
constexpr Duration kRetryPause = 100ms;
constexpr Duration kCheckPeriod = 1s;
constexpr Duration kDoubtAfter = 1500ms;
constexpr Duration kTroubleAfter = 5s;

}  // namespace

void StoreLink::Enqueue(Commands commands, Completion done) {
  if (queued_completions_.size() >= kMaxQueued) {
    done(absl::ResourceExhaustedError("too many requests are waiting for the store"));
    return;
  }
  queued_.insert(queued_.end(), commands.begin(), commands.end());
  queued_completions_.push_back(std::move(done));
}

void StoreLink::Submit(Commands commands, Instant now) {
  const bool check_due = !answered_ || !apply_error_.ok() || now - last_success_ >= kCheckPeriod;
  if (commands.empty() && queued_completions_.empty() && !check_due) return;
  Commands batch = std::exchange(queued_, {});
  batch.insert(batch.end(), commands.begin(), commands.end());
  in_flight_ = std::exchange(queued_completions_, {});
  port_.Apply(std::move(batch));
}

void StoreLink::OnApplied(const absl::Status& status, Instant now) {
  if (!status.ok() && apply_error_.ok()) log::Error("the store failed", {{"cause", status}});
  if (status.ok() && !apply_error_.ok()) log::Info("the store is back");
  answered_ = true;
  apply_error_ = status;
  if (!status.ok()) retry_at_ = now + kRetryPause;
  NoteOutcome(status, now);
  const std::vector<Completion> completions = in_flight_.value_or(std::vector<Completion>());
  in_flight_.reset();
  for (const Completion& done : completions) done(status);
}

void StoreLink::OnSaved(const absl::Status& status, Instant now) {
  if (absl::IsFailedPrecondition(status) || absl::IsInvalidArgument(status)) return;
  if (!status.ok()) {
    if (save_error_.ok()) log::Error("a save failed", {{"cause", status}});
    save_failed_at_ = now;
  }
  save_error_ = status;
  NoteOutcome(status, now);
}

void StoreLink::NoteOutcome(const absl::Status& status, Instant now) {
  if (!status.ok() || InDoubt(now)) well_since_ = now;
  if (status.ok()) last_success_ = now;
}

bool StoreLink::InDoubt(Instant now) const { return now - last_success_ > kDoubtAfter; }

Duration StoreLink::WellFor(Instant now) const {
  return InDoubt(now) ? Duration::zero() : now - well_since_;
}

std::string StoreLink::Trouble(Instant now) const {
  if (!apply_error_.ok()) return MessageOf(apply_error_);
  if (!save_error_.ok() && now - save_failed_at_ < kTroubleAfter) return MessageOf(save_error_);
  return now - last_success_ > kTroubleAfter ? "the store is not answering" : "";
}

}  // namespace tessera::orchestrator
