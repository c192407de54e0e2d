// Long-lived bidirectional gRPC streams whose senders never block. A stream's method is the one
// that takes its Request type, so neither end needs the generated service.
//
// Callbacks come one at a time on a thread of the Server or StreamClient, with no lock held. They
// may send and close, but should not block: post the work to an event loop.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "common/rpc/untyped_streams.h"

namespace tessera::rpc {

// The sending side of one stream. It is cheap to copy, thread-safe, and harmless when the stream
// has ended, even after its server or client is gone. A default one has ended already.
template <typename Outgoing>
class Stream {
 public:
  Stream() = default;
  explicit Stream(std::shared_ptr<UntypedStream> stream) : stream_(std::move(stream)) {}

  // If more than the bound is queued already, the stream is broken off as RESOURCE_EXHAUSTED.
  void Send(const Outgoing& message) const {
    if (stream_) stream_->Send(message);
  }

  // Sends what is queued, then ends the stream. A server's `status` reaches the client.
  void Close(const absl::Status& status) const {
    if (stream_) stream_->Close(status);
  }

  // Ends the stream now, for a peer that may never read what is queued.
  void Cancel() const {
    if (stream_) stream_->Cancel();
  }

  // Sent, but not yet taken by the transport.
  std::size_t queued_bytes() const { return stream_ ? stream_->queued_bytes() : 0; }

  bool operator==(const Stream&) const = default;

 private:
  std::shared_ptr<UntypedStream> stream_;
};

template <typename Incoming>
struct StreamHandlers {
  std::function<void(Incoming)> on_message;

  // Called once, last, however the stream ended.
  std::function<void(absl::Status)> on_closed;
};

// Serves a method, as one of ServerOptions::streams. `accept` is called for each new stream that
// presents the token.
template <typename Request, typename Response>
StreamRoute ServeStream(std::function<StreamHandlers<Request>(Stream<Response>)> accept,
                        std::size_t max_queued_bytes = kDefaultMaxQueuedBytes) {
  auto accept_untyped = [accept = std::move(accept)](std::shared_ptr<UntypedStream> stream) {
    StreamHandlers<Request> handlers = accept(Stream<Response>(std::move(stream)));
    return Untyped(std::move(handlers.on_message), std::move(handlers.on_closed));
  };
  return {MethodTaking(Request::default_instance()), std::move(accept_untyped), max_queued_bytes};
}

// Keeps one stream open for as long as it lives. When a stream ends or cannot be opened, it tries
// the next address, after a pause that grows from 25 ms to 250 ms while nothing is received.
template <typename Request, typename Response>
class StreamClient {
 public:
  struct Options {
    std::vector<std::string> addresses;  // At least one.
    std::string token;

    // A new stream. Send the greeting through the argument, now or later and from any thread:
    // until then, StreamClient::Send drops its messages.
    std::function<void(Stream<Request>)> on_open;
    std::function<void(Response)> on_message;

    // Called once for each on_open.
    std::function<void(absl::Status)> on_closed;

    // Optional. An attempt failed before its stream was open.
    std::function<void(absl::Status)> on_unreachable;

    std::size_t max_queued_bytes = kDefaultMaxQueuedBytes;
  };

  // Callbacks may begin before this returns.
  explicit StreamClient(Options options)
      : client_(UntypedClient::Start({
            .method = MethodTaking(Request::default_instance()),
            .addresses = std::move(options.addresses),
            .token = std::move(options.token),
            .on_open = [on_open = std::move(options.on_open)](
                           auto stream) { on_open(Stream<Request>(std::move(stream))); },
            .handlers = Untyped(std::move(options.on_message), std::move(options.on_closed)),
            .on_unreachable = std::move(options.on_unreachable),
            .max_queued_bytes = options.max_queued_bytes,
        })) {}

  // Cancels the stream and waits for its on_closed, so it must not run in a callback. To have
  // queued messages delivered, first Close the stream and wait for on_closed.
  ~StreamClient() = default;

  // These three are thread-safe and never block. With no greeted stream, the message is dropped.
  void Send(const Request& message) { Stream<Request>(client_->Greeted()).Send(message); }
  std::size_t queued_bytes() const { return Stream<Request>(client_->Greeted()).queued_bytes(); }

  // Abandons the stream, and tries the next address.
  void Reset() { client_->Reset(); }

  // Of the latest attempt.
  std::string address() const { return client_->address(); }

 private:
  std::unique_ptr<UntypedClient> client_;
};

}  // namespace tessera::rpc
