#include "orchestrator/store/events/event_service.h"

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "common/status.h"

namespace tessera::store {
namespace {

constexpr std::uint32_t kPageEvents = 256;

// The synchronous API has no way to wait for a cancellation.
constexpr std::chrono::milliseconds kCancellationPoll{200};

// Only a bad cursor is the consumer's to put right. After anything else it should try again.
grpc::Status ForConsumer(const absl::Status& failure) {
  const bool bad_cursor = absl::IsOutOfRange(failure);
  return {bad_cursor ? grpc::OUT_OF_RANGE : grpc::UNAVAILABLE, MessageOf(failure)};
}

}  // namespace

void EventService::Notify() {
  const std::lock_guard lock(mutex_);
  ++progress_.changes;
  changed_.notify_all();
}

void EventService::Close(bool world_stopped) {
  const std::lock_guard lock(mutex_);
  if (progress_.ending.has_value()) return;
  ++progress_.changes;
  changed_.notify_all();
  progress_.ending = world_stopped
                         ? grpc::Status::OK
                         : grpc::Status(grpc::UNAVAILABLE,
                                        "this orchestrator is going away; resume from your cursor");
}

grpc::Status EventService::ReadEvents(grpc::ServerContext* context,
                                      const v1::ReadEventsRequest* request,
                                      grpc::ServerWriter<v1::ReadEventsResponse>* writer) {
  if (grpc::Status status = options_.authorize(*context); !status.ok()) return status;
  if (!Admit()) {
    return {grpc::RESOURCE_EXHAUSTED, absl::StrCat("the event stream is at its limit of ",
                                                   options_.max_consumers, " consumers")};
  }
  const absl::Cleanup leave = [this] {
    const std::lock_guard lock(mutex_);
    --consumers_;
  };

  std::optional<std::uint64_t> cursor;
  if (request->has_after()) cursor = request->after();
  while (true) {
    // Taken before reading, so that an event that commits meanwhile is not slept through.
    const Progress progress = CurrentProgress();
    grpc::Status sent = SendStored(cursor, *writer);
    if (!sent.ok() || !request->follow()) return sent;
    if (progress.ending.has_value()) return *progress.ending;
    if (!AwaitChange(*context, progress)) return grpc::Status::CANCELLED;
  }
}

bool EventService::Admit() {
  const std::lock_guard lock(mutex_);
  if (consumers_ >= options_.max_consumers) return false;
  ++consumers_;
  return true;
}

EventService::Progress EventService::CurrentProgress() {
  const std::lock_guard lock(mutex_);
  return progress_;
}

bool EventService::AwaitChange(const grpc::ServerContext& context, const Progress& seen) {
  const auto has_changed = [&] { return progress_.changes != seen.changes; };
  while (!context.IsCancelled()) {
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, kCancellationPoll, has_changed)) return true;
  }
  return false;
}

grpc::Status EventService::SendStored(std::optional<std::uint64_t>& cursor,
                                      grpc::ServerWriter<v1::ReadEventsResponse>& writer) {
  while (true) {
    // No snapshot is held while sending, so a slow consumer costs the store nothing.
    absl::StatusOr<std::vector<Event>> page = ReadPage(cursor);
    if (!page.ok()) return ForConsumer(page.status());
    for (Event& event : *page) {
      v1::ReadEventsResponse response;
      response.set_cursor(event.cursor);
      response.set_envelope(std::move(event.envelope));
      if (!writer.Write(response)) return grpc::Status::CANCELLED;
      cursor = event.cursor;
    }
    if (page->size() < kPageEvents) return grpc::Status::OK;
  }
}

absl::StatusOr<std::vector<Event>> EventService::ReadPage(std::optional<std::uint64_t> after) {
  const std::lock_guard lock(reader_mutex_);
  if (reader_ == nullptr) {
    TESSERA_ASSIGN_OR_RETURN(reader_, options_.open_reader());
  }
  return store::ReadEvents(*reader_, after, kPageEvents);
}

}  // namespace tessera::store
