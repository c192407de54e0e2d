#include "orchestrator/api/admin_grpc.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <deque>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/rpc/server.h"
#include "common/rpc/status.h"

namespace tessera::orchestrator {
namespace {

using google::protobuf::MethodDescriptor;
using grpc::ByteBuffer;
using Codec = grpc::SerializationTraits<Message>;

// From "ipv4:127.0.0.1:5000" or "ipv6:%5B::1%5D:5000" to HOST:PORT.
std::string AddressOfPeer(const std::string& uri) {
  return absl::StrReplaceAll(uri.substr(uri.find(':') + 1), {{"%5B", "["}, {"%5D", "]"}});
}

absl::Status Decode(ByteBuffer bytes, Message& request) {
  if (bytes.Length() > kMaxAdminRequestBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("a request is at most ", kMaxAdminRequestBytes, " bytes"));
  }
  if (Codec::Deserialize(&bytes, &request).ok()) return absl::OkStatus();
  return absl::InvalidArgumentError("the request is not a valid " + request.GetTypeName());
}

// It registers its methods as a generated service does, but from the descriptor. On the wire, a
// unary method is one whose stream has a single response.
class AdminService final : public grpc::Service {
 public:
  explicit AdminService(Admin& admin) : admin_(admin) {
    const google::protobuf::ServiceDescriptor& service = Admin::Service();
    for (int index = 0; index < service.method_count(); ++index) Add(*service.method(index));
  }

 private:
  using Writer = grpc::ServerWriter<ByteBuffer>;
  using Handler = grpc::internal::ServerStreamingHandler<AdminService, ByteBuffer, ByteBuffer>;

  void Add(const MethodDescriptor& method) {
    const auto serve = [&method](AdminService* self, grpc::ServerContext* context,
                                 const ByteBuffer* request, Writer* writer) {
      return rpc::ToGrpc(self->Serve(method, *context, *request, *writer));
    };
    paths_.push_back(absl::StrCat("/", method.service()->full_name(), "/", method.name()));
    AddMethod(new grpc::internal::RpcServiceMethod(paths_.back().c_str(),
                                                   grpc::internal::RpcMethod::SERVER_STREAMING,
                                                   new Handler(serve, this)));
  }

  absl::Status Serve(const MethodDescriptor& method, const grpc::ServerContext& context,
                     const ByteBuffer& request, Writer& writer) {
    const auto write = [&](const Message& response) {
      ByteBuffer bytes;
      bool is_owned = false;
      TESSERA_RETURN_IF_ERROR(rpc::FromGrpc(Codec::Serialize(response, &bytes, &is_owned)));
      return writer.Write(bytes) ? absl::OkStatus() : absl::CancelledError();
    };
    const std::string peer = AddressOfPeer(context.peer());
    return admin_.Serve(method,
                        {.introduction = {.authorization = rpc::HeaderOf(context, "authorization"),
                                          .stated_name = rpc::HeaderOf(context, kStatedNameHeader),
                                          .peer = peer},
                         .read = [&](Message& message) { return Decode(request, message); },
                         .write = write,
                         .is_cancelled = [&] { return context.IsCancelled(); }});
  }

  Admin& admin_;
  // The methods point into them.
  std::deque<std::string> paths_;
};

}  // namespace

std::shared_ptr<grpc::Service> MakeAdminService(Admin& admin) {
  return std::make_shared<AdminService>(admin);
}

}  // namespace tessera::orchestrator
