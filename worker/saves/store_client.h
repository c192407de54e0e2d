// Keeps a worker's one save and one load in flight until the store has answered them.
#pragma once

#include <memory>
#include <optional>

#include "common/diagnostics/recorder.h"
#include "common/time.h"
#include "worker/core/port.h"

namespace tessera::worker {

// A save is sent again unchanged until it is committed. No snapshot is taken meanwhile, so the
// changes of an outage, however long, coalesce into the next one.
class StoreClient {
 public:
  StoreClient(Port& port, diagnostics::Recorder& recorder) : port_(port), recorder_(recorder) {}

  bool IsSaving() const { return save_ != nullptr; }
  bool IsLoading() const { return load_.has_value(); }
  void Save(v1::SaveRequest save, Instant now);
  void Load(v1::LoadRequest load, Instant now);

  void OnStreamOpened();
  // Returns the save that the response says is committed, if any.
  std::shared_ptr<const v1::SaveRequest> OnResponse(const v1::PersistResponse& response,
                                                    Instant now);
  void Advance(Instant now);

  bool is_failing() const { return failing_; }
  std::uint64_t failures() const { return failures_; }

 private:
  // It doubles with each redial, so that a slow store or a huge save gets its time in the end.
  static constexpr Duration kFirstPatience = std::chrono::seconds(3);

  void OnFailure(const v1::Failure& failure);
  // Of the save in flight.
  diagnostics::Event SaveEvent(diagnostics::Stage stage, diagnostics::Outcome outcome,
                               Instant now) const;
  void NoteRetry(diagnostics::Reason reason, Instant now);

  Port& port_;
  diagnostics::Recorder& recorder_;
  std::shared_ptr<const v1::SaveRequest> save_;
  Instant save_began_{};
  std::uint32_t save_retries_ = 0;
  std::optional<v1::LoadRequest> load_;
  Instant retry_save_at_ = Instant::max();
  Instant retry_load_at_ = Instant::max();
  Instant save_asked_at_{};
  Instant load_asked_at_{};
  Duration patience_ = kFirstPatience;
  std::uint64_t failures_ = 0;
  bool failing_ = false;
};

}  // namespace tessera::worker
