// What the templates of streams.h stand on, which keeps gRPC's headers out of their users.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace tessera::rpc {

inline constexpr std::size_t kDefaultMaxQueuedBytes = std::size_t{256} << 20;

// The gRPC path of the method, in the same .proto file, whose request has the type of `request`.
std::string MethodTaking(const google::protobuf::Message& request);

class UntypedStream {
 public:
  virtual ~UntypedStream() = default;
  virtual void Send(const google::protobuf::Message& message) = 0;
  virtual void Close(const absl::Status& status) = 0;
  virtual void Cancel() = 0;
  virtual std::size_t queued_bytes() const = 0;
};

struct UntypedHandlers {
  const google::protobuf::Message* prototype = nullptr;  // Of the incoming messages.
  std::function<void(google::protobuf::Message&)> on_message;
  std::function<void(absl::Status)> on_closed;
};

template <typename Incoming>
UntypedHandlers Untyped(std::function<void(Incoming)> on_message,
                        std::function<void(absl::Status)> on_closed) {
  auto downcast = [on_message = std::move(on_message)](google::protobuf::Message& message) {
    on_message(std::move(static_cast<Incoming&>(message)));
  };
  return {&Incoming::default_instance(), std::move(downcast), std::move(on_closed)};
}

struct StreamRoute {
  std::string method;
  std::function<UntypedHandlers(std::shared_ptr<UntypedStream>)> accept;
  std::size_t max_queued_bytes = kDefaultMaxQueuedBytes;
};

class UntypedClient {
 public:
  struct Options {
    std::string method;
    std::vector<std::string> addresses;
    std::string token;
    std::function<void(std::shared_ptr<UntypedStream>)> on_open;
    UntypedHandlers handlers;
    std::function<void(absl::Status)> on_unreachable;
    std::size_t max_queued_bytes = kDefaultMaxQueuedBytes;
  };

  static std::unique_ptr<UntypedClient> Start(Options options);
  virtual ~UntypedClient() = default;

  // The current stream if a message has been sent on it, else null.
  virtual std::shared_ptr<UntypedStream> Greeted() const = 0;
  virtual void Reset() = 0;
  virtual std::string address() const = 0;
};

}  // namespace tessera::rpc
