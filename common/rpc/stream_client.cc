// The client of streams.h: one call after another, each on a new connection.
#include <grpcpp/alarm.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

#include "common/rpc/channel.h"
#include "common/rpc/completion_loop.h"
#include "common/rpc/status.h"
#include "common/rpc/stream_call.h"
#include "common/rpc/untyped_streams.h"

namespace tessera::rpc {
namespace {

constexpr int kShortestPauseMs = 25;
constexpr int kLongestPauseMs = 250;

class ClientCall final : public StreamCall {
 public:
  // `on_ended` is told whether anything was received.
  ClientCall(CompletionLoop& loop, const UntypedClient::Options& options,
             std::function<void(bool)> on_ended)
      : StreamCall(loop), options_(options), on_ended_(std::move(on_ended)) {}

  std::shared_ptr<Outbox> Start(const std::string& address, grpc::CompletionQueue& queue) {
    std::shared_ptr<Outbox> outbox = MakeOutbox(options_.max_queued_bytes);
    Authorize(context_, options_.token);
    stream_ = grpc::GenericStub(Dial(address)).PrepareCall(&context_, options_.method, &queue);
    stream_->StartCall(Tag([this, outbox](bool ok) {
      opened_ = ok && outbox->broken().ok();
      if (opened_) options_.on_open(outbox);
      ReadAll(options_.handlers);
    }));
    return outbox;
  }

 private:
  void Read(grpc::ByteBuffer& message, void* tag) override {
    ++reads_;
    stream_->Read(&message, tag);
  }

  void Write(const grpc::ByteBuffer& message, void* tag) override { stream_->Write(message, tag); }
  void EndWrites(const absl::Status& /*status*/) override {
    stream_->WritesDone(Tag([](bool) {}));
  }
  void CancelCall() override { context_.TryCancel(); }

  void OnReadsEnded() override {
    StopWriting();
    stream_->Finish(&status_, Tag([this](bool) { OnFinished(); }));
  }

  void OnFinished() {
    absl::Status status = outbox().broken();
    if (opened_) {
      status.Update(FromGrpc(status_));
      options_.handlers.on_closed(status);
    } else if (status.ok() && options_.on_unreachable) {
      options_.on_unreachable(FromGrpc(status_));
    }
    on_ended_(reads_ > 1);
  }

  const UntypedClient::Options& options_;
  std::function<void(bool)> on_ended_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  grpc::Status status_;
  bool opened_ = false;
  std::size_t reads_ = 0;  // Begun. The last one finds the end of the stream.
};

class ReconnectingClient final : public UntypedClient {
 public:
  explicit ReconnectingClient(Options options) : options_(std::move(options)) {
    if (options_.addresses.empty()) return;
    address_ = options_.addresses.front();
    loop_.Post([this] { Connect(); });
  }

  ~ReconnectingClient() override {
    loop_.Post([this] {
      stopping_ = true;
      if (pause_) pause_->Cancel();
      if (const auto outbox = Current()) outbox->Cancel();
    });
  }

  std::shared_ptr<UntypedStream> Greeted() const override {
    std::shared_ptr<Outbox> outbox = Current();
    return outbox && outbox->has_sent() ? outbox : nullptr;
  }

  void Reset() override {
    if (const auto outbox = Current()) outbox->Cancel();
  }

  std::string address() const override {
    const std::lock_guard lock(mutex_);
    return address_;
  }

 private:
  std::shared_ptr<Outbox> Current() const {
    const std::lock_guard lock(mutex_);
    return current_;
  }

  void Connect() {
    if (stopping_) return;
    const std::string& address = options_.addresses[attempts_++ % options_.addresses.size()];
    const auto call =
        std::make_shared<ClientCall>(loop_, options_, [this](bool received) { Pause(received); });
    std::shared_ptr<Outbox> outbox = call->Start(address, queue_);
    const std::lock_guard lock(mutex_);
    current_ = std::move(outbox);
    address_ = address;
  }

  void Pause(bool received) {
    if (stopping_) return;
    pause_ms_ = std::clamp(received ? 0 : 2 * pause_ms_, kShortestPauseMs, kLongestPauseMs);
    pause_.emplace().Set(&queue_, gpr_time_from_millis(pause_ms_, GPR_TIMESPAN),
                         loop_.Tag([this](bool) { Connect(); }));
  }

  const Options options_;
  mutable std::mutex mutex_;  // Guards the next two. The rest belongs to the loop's thread.
  std::shared_ptr<Outbox> current_;
  std::string address_;
  std::size_t attempts_ = 0;
  int pause_ms_ = 0;
  bool stopping_ = false;
  grpc::CompletionQueue queue_;
  std::optional<grpc::Alarm> pause_;
  CompletionLoop loop_{queue_};
};

}  // namespace

std::unique_ptr<UntypedClient> UntypedClient::Start(Options options) {
  return std::make_unique<ReconnectingClient>(std::move(options));
}

}  // namespace tessera::rpc
