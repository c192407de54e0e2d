// What the two ends of a stream have in common: a queue that any thread fills, and a call that one
// thread reads and writes.
#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/status/status.h"
#include "common/rpc/completion_loop.h"
#include "common/rpc/untyped_streams.h"

namespace tessera::rpc {

// The part of a stream that its owner holds, and that may outlive the call. Thread-safe.
class Outbox final : public UntypedStream {
 public:
  // `wake` is called, under the lock, when there is something new for the call to do.
  Outbox(std::size_t max_queued_bytes, std::function<void()> wake);

  void Send(const google::protobuf::Message& message) override;
  void Close(const absl::Status& status) override;
  void Cancel() override;
  std::size_t queued_bytes() const override;

  // Drops what is queued, and asks for the call to be cancelled.
  void Break(const absl::Status& reason);

  // Drops what is queued, and never calls `wake` again.
  void Detach();

  // Moves the oldest message into the empty `message`, if there is one.
  bool Take(grpc::ByteBuffer& message);

  bool has_sent() const;

  // The status given to Close, once the queue is empty.
  std::optional<absl::Status> closed() const;

  // The reason given to Break, or OK.
  absl::Status broken() const;

 private:
  bool IsOpen() const { return wake_ && !closed_ && broken_.ok(); }
  void BreakLocked(const absl::Status& reason);

  const std::size_t max_queued_bytes_;
  mutable std::mutex mutex_;  // Guards all below.
  std::function<void()> wake_;
  std::deque<grpc::ByteBuffer> queue_;
  std::size_t queued_bytes_ = 0;
  bool has_sent_ = false;
  std::optional<absl::Status> closed_;
  absl::Status broken_;
};

// Used only on its loop's thread, and owned by its pending operations.
class StreamCall : public std::enable_shared_from_this<StreamCall> {
 public:
  explicit StreamCall(CompletionLoop& loop) : loop_(loop) {}
  virtual ~StreamCall();

 protected:
  const std::shared_ptr<Outbox>& MakeOutbox(std::size_t max_queued_bytes);
  Outbox& outbox() { return *outbox_; }

  // Passes each message to `handlers`, which outlive the call, and then calls OnReadsEnded.
  void ReadAll(const UntypedHandlers& handlers);

  // A tag that keeps this call alive.
  void* Tag(std::function<void(bool ok)> on_done);

  // Takes the next step that the outbox asks for, unless a write is under way.
  void Flush();

  // Makes sure that no further write, EndWrites or CancelCall begins.
  void StopWriting();

 private:
  virtual void Read(grpc::ByteBuffer& message, void* tag) = 0;
  virtual void Write(const grpc::ByteBuffer& message, void* tag) = 0;
  virtual void EndWrites(const absl::Status& status) = 0;
  virtual void CancelCall() = 0;
  virtual void OnReadsEnded() = 0;

  void Deliver(const UntypedHandlers& handlers);

  CompletionLoop& loop_;
  std::shared_ptr<Outbox> outbox_;
  grpc::ByteBuffer incoming_;
  bool writing_ = false;  // Stays true after EndWrites.
  bool stopped_ = false;
};

}  // namespace tessera::rpc
