#include "common/rpc/discovery.h"

#include <grpc/grpc.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/server_interceptor.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/status.h"
#include "grpc/health/v1/health.pb.h"

namespace tessera::rpc {
namespace {

namespace hooks = grpc::experimental;

// Ends a call that lacks the token, before a service that knows nothing of tokens can answer it.
class TokenGuard final : public hooks::Interceptor {
 public:
  TokenGuard(grpc::ServerContextBase& context, std::string token)
      : context_(context), token_(std::move(token)) {}

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            hooks::InterceptionHookPoints::POST_RECV_INITIAL_METADATA)) {
      if (const absl::Status status = CheckToken(context_, token_); !status.ok()) {
        grpc_call_cancel_with_status(context_.c_call(), GRPC_STATUS_UNAUTHENTICATED,
                                     MessageOf(status).c_str(), nullptr);
      }
    }
    batch->Proceed();
  }

 private:
  grpc::ServerContextBase& context_;
  const std::string token_;
};

class ReflectionGuards final : public hooks::ServerInterceptorFactoryInterface {
 public:
  explicit ReflectionGuards(std::string token) : token_(std::move(token)) {}

  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* call) override {
    const bool is_reflection = call->method() != nullptr &&
                               std::string_view(call->method()).starts_with("/grpc.reflection.");
    return is_reflection ? new TokenGuard(*call->server_context(), token_) : nullptr;
  }

 private:
  const std::string token_;
};

}  // namespace

void AddDiscovery(ServerOptions& options) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // gRPC's health service has no descriptor of its own for reflection to show.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  options.configure = [token = options.token](grpc::ServerBuilder& builder) {
    std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> factories;
    factories.push_back(std::make_unique<ReflectionGuards>(token));
    builder.experimental().SetInterceptorCreators(std::move(factories));
  };
}

}  // namespace tessera::rpc
