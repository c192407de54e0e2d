#include "worker/saves/store_client.h"

#include <algorithm>
#include <utility>

#include "common/log.h"

namespace tessera::worker {
namespace {

constexpr Duration kRetryPause = std::chrono::milliseconds(500);
constexpr Duration kLongestPatience = std::chrono::minutes(2);

}  // namespace

void StoreClient::Save(v1::SaveRequest save, Instant now) {
  save_began_ = save_asked_at_ = now;
  save_retries_ = 0;
  save_ = std::make_shared<const v1::SaveRequest>(std::move(save));
  port_.Save(save_);
  recorder_.Record(SaveEvent(diagnostics::Stage::kSent, diagnostics::Outcome::kPending, now), now);
}

diagnostics::Event StoreClient::SaveEvent(diagnostics::Stage stage, diagnostics::Outcome outcome,
                                          Instant now) const {
  const WorkerId self{save_->worker()};
  return {.channel = diagnostics::Channel::kSave,
          .stage = stage,
          .outcome = outcome,
          .correlation = diagnostics::Correlation::OfSave(self, save_->sequence()),
          .subject = diagnostics::Subject::Worker(self),
          .retries = save_retries_,
          .elapsed = now - save_began_};
}

void StoreClient::NoteRetry(diagnostics::Reason reason, Instant now) {
  if (!save_) return;
  ++save_retries_;
  diagnostics::Event event =
      SaveEvent(diagnostics::Stage::kRetried, diagnostics::Outcome::kDeferred, now);
  event.reason = reason;
  recorder_.Warn(event, now);
}

void StoreClient::Load(v1::LoadRequest load, Instant now) {
  load_asked_at_ = now;
  port_.Load(load_.emplace(std::move(load)));
}

void StoreClient::OnStreamOpened() {
  retry_save_at_ = Instant::max();
  retry_load_at_ = Instant::max();
  if (load_) port_.Load(*load_);
  if (save_) port_.Save(save_);
}

std::shared_ptr<const v1::SaveRequest> StoreClient::OnResponse(const v1::PersistResponse& response,
                                                               Instant now) {
  if (response.has_save_failed()) {
    OnFailure(response.save_failed());
    NoteRetry(diagnostics::Reason::kStoreFailed, now);
    save_asked_at_ = retry_save_at_ = now + kRetryPause;
  }
  if (response.has_load_failed()) {
    OnFailure(response.load_failed());
    load_asked_at_ = retry_load_at_ = now + kRetryPause;
  }
  if (response.has_loaded()) load_.reset();
  if (!response.has_saved() || !save_ || response.saved().sequence() != save_->sequence()) {
    return nullptr;
  }
  if (!load_) patience_ = kFirstPatience;
  if (std::exchange(failing_, false)) log::Info("saves are going through again");
  recorder_.Record(
      SaveEvent(diagnostics::Stage::kAcknowledged, diagnostics::Outcome::kExecuted, now), now);
  return std::exchange(save_, nullptr);
}

void StoreClient::OnFailure(const v1::Failure& failure) {
  ++failures_;
  if (std::exchange(failing_, true)) return;
  log::Warning("the store failed; trying again", {{"cause", failure.cause()}});
}

void StoreClient::Advance(Instant now) {
  if ((save_ && now - save_asked_at_ > patience_) || (load_ && now - load_asked_at_ > patience_)) {
    save_asked_at_ = load_asked_at_ = now;
    patience_ = std::min(2 * patience_, kLongestPatience);
    port_.RedialStore();
    NoteRetry(diagnostics::Reason::kNoAnswer, now);
  }
  if (now >= retry_save_at_) {
    retry_save_at_ = Instant::max();
    if (save_) port_.Save(save_);
  }
  if (now >= retry_load_at_) {
    retry_load_at_ = Instant::max();
    if (load_) port_.Load(*load_);
  }
}

}  // namespace tessera::worker
