#include "common/rpc/server.h"

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "common/process/address.h"
#include "common/process/token.h"
#include "common/rpc/completion_loop.h"
#include "common/rpc/limits.h"
#include "common/rpc/runtime.h"
#include "common/rpc/status.h"
#include "common/rpc/stream_call.h"
#include "common/status.h"

namespace tessera::rpc {
namespace {

// Each synchronous call in progress takes a thread. Further calls get RESOURCE_EXHAUSTED.
constexpr int kMaxThreads = 512;
constexpr std::chrono::seconds kShutdownGrace{1};

// A call that no synchronous service has claimed. It is over when its last operation is.
class ServerCall final : public StreamCall {
 public:
  using StreamCall::StreamCall;

  ~ServerCall() override {
    if (!handlers_.on_closed) return;
    StopWriting();
    const absl::Status broken = outbox().broken();
    handlers_.on_closed(broken.ok() ? ending_ : broken);
  }

  void Await(grpc::AsyncGenericService& service, grpc::ServerCompletionQueue& queue,
             std::function<void(ServerCall&)> on_arrival) {
    service.RequestCall(&context_, &stream_, &queue, &queue,
                        Tag([this, on_arrival = std::move(on_arrival)](bool ok) {
                          if (ok) on_arrival(*this);
                        }));
  }

  const grpc::GenericServerContext& context() const { return context_; }

  void Refuse(const absl::Status& status) { EndWrites(status); }

  std::shared_ptr<Outbox> Accept(const StreamRoute& route) {
    std::shared_ptr<Outbox> outbox = MakeOutbox(route.max_queued_bytes);
    handlers_ = route.accept(outbox);
    ReadAll(handlers_);
    return outbox;
  }

 private:
  void Read(grpc::ByteBuffer& message, void* tag) override { stream_.Read(&message, tag); }
  void Write(const grpc::ByteBuffer& message, void* tag) override { stream_.Write(message, tag); }
  void CancelCall() override { context_.TryCancel(); }

  void EndWrites(const absl::Status& status) override {
    if (!reads_ended_) ending_ = status;
    stream_.Finish(ToGrpc(status), Tag([](bool) {}));
  }

  void OnReadsEnded() override {
    reads_ended_ = true;
    outbox().Close(absl::OkStatus());
    Flush();
  }

  grpc::GenericServerContext context_;
  grpc::GenericServerAsyncReaderWriter stream_{&context_};
  UntypedHandlers handlers_;
  bool reads_ended_ = false;
  absl::Status ending_ = absl::UnavailableError("the client ended the stream");
};

void Configure(grpc::ServerBuilder& builder) {
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveIntervalMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeoutMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kKeepaliveIntervalMs / 2);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.SetMaxSendMessageSize(kMaxMessageBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxThreads));
}

class Listener final : public Server {
 public:
  explicit Listener(ServerOptions options) : options_(std::move(options)) {}

  ~Listener() override {
    if (!server_) return;
    loop_->Post([this] { CloseStreams(); });
    server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  }

  absl::Status Listen() {
    TESSERA_ASSIGN_OR_RETURN(Address address, ParseAddress(options_.address));
    grpc::ServerBuilder builder;
    Configure(builder);
    if (options_.configure) options_.configure(builder);
    int port = 0;
    builder.AddListeningPort(address.ToString(), grpc::InsecureServerCredentials(), &port);
    for (grpc::Service* service : options_.services) builder.RegisterService(service);
    builder.RegisterAsyncGenericService(&unclaimed_calls_);
    queue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::UnavailableError("cannot listen for gRPC on " + address.ToString() +
                                    ": the port is taken, or the host is not this machine");
    }
    SetServing(false);
    address.port = port;
    address_ = address.ToString();
    loop_.emplace(*queue_).Post([this] { AwaitCall(); });
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

  void SetServing(bool serving) override {
    if (auto* health = server_->GetHealthCheckService()) health->SetServingStatus(serving);
  }

 private:
  void AwaitCall() {
    std::make_shared<ServerCall>(*loop_)->Await(unclaimed_calls_, *queue_,
                                                [this](ServerCall& call) {
                                                  if (closing_.ok()) AwaitCall();
                                                  Route(call);
                                                });
  }

  void Route(ServerCall& call) {
    const auto route =
        std::ranges::find(options_.streams, call.context().method(), &StreamRoute::method);
    absl::Status refusal = CheckToken(call.context(), options_.token);
    refusal.Update(closing_);
    if (route == options_.streams.end()) refusal.Update(absl::UnimplementedError("no such method"));
    if (!refusal.ok()) return call.Refuse(refusal);
    std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
    streams_.push_back(call.Accept(*route));
  }

  void CloseStreams() {
    closing_ = absl::UnavailableError("the server is shutting down");
    for (const std::weak_ptr<Outbox>& stream : streams_) {
      if (const auto outbox = stream.lock()) outbox->Close(closing_);
    }
  }

  const ServerOptions options_;
  std::string address_;
  grpc::AsyncGenericService unclaimed_calls_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;

  // These two belong to the loop's thread.
  std::vector<std::weak_ptr<Outbox>> streams_;
  absl::Status closing_;

  std::optional<CompletionLoop> loop_;  // Last, so that it ends first.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(ServerOptions options) {
  PrepareRuntime();
  auto listener = std::make_unique<Listener>(std::move(options));
  TESSERA_RETURN_IF_ERROR(listener->Listen());
  return listener;
}

std::string_view HeaderOf(const grpc::ServerContextBase& context, const char* name) {
  const auto header = context.client_metadata().find(name);
  if (header == context.client_metadata().end()) return {};
  return {header->second.data(), header->second.size()};
}

absl::Status CheckToken(const grpc::ServerContextBase& context, std::string_view token) {
  if (PresentsToken(HeaderOf(context, "authorization"), token)) return absl::OkStatus();
  return absl::UnauthenticatedError("the operator token is missing or wrong");
}

}  // namespace tessera::rpc
