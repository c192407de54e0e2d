// Streams stored events to consumers over gRPC.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "orchestrator/store/events/event_log.h"
#include "orchestrator/store/sql/database.h"
#include "tessera/v1/events.grpc.pb.h"

namespace tessera::store {

// Thread-safe. It must outlive the server that it is registered with.
class EventService final : public v1::EventService::Service {
 public:
  struct Options {
    // Asked first on every call; anything but OK ends the call.
    std::function<grpc::Status(const grpc::ServerContextBase&)> authorize;
    // Called when the first consumer comes, and again if that failed.
    std::function<absl::StatusOr<std::unique_ptr<Database>>()> open_reader;
    // Each takes a thread. Further consumers are refused with RESOURCE_EXHAUSTED.
    int max_consumers = 64;
  };

  explicit EventService(Options options) : options_(std::move(options)) {}

  // Call after committing an event, to wake the followers.
  void Notify();

  // Followers read to the end, and then their streams end: with OK if the world has stopped, and
  // otherwise with UNAVAILABLE, so that they resume elsewhere. Does not wait for them: give the
  // server's Shutdown a deadline. Only the first call counts.
  void Close(bool world_stopped);

  grpc::Status ReadEvents(grpc::ServerContext* context, const v1::ReadEventsRequest* request,
                          grpc::ServerWriter<v1::ReadEventsResponse>* writer) override;

 private:
  // What a follower has caught up with, once it has read to the end of the log.
  struct Progress {
    std::uint64_t changes = 0;
    std::optional<grpc::Status> ending;
  };

  bool Admit();
  Progress CurrentProgress();
  // False if the consumer went away first.
  bool AwaitChange(const grpc::ServerContext& context, const Progress& seen);
  grpc::Status SendStored(std::optional<std::uint64_t>& cursor,
                          grpc::ServerWriter<v1::ReadEventsResponse>& writer);
  absl::StatusOr<std::vector<Event>> ReadPage(std::optional<std::uint64_t> after);

  const Options options_;

  std::condition_variable changed_;
  std::mutex mutex_;  // Guards the next two.
  int consumers_ = 0;
  Progress progress_;

  // Consumers share one connection, so that they cannot use up the database's.
  std::mutex reader_mutex_;
  std::unique_ptr<Database> reader_;
};

}  // namespace tessera::store
