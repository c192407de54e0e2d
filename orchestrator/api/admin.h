// AdminService apart from any transport: checks who calls, runs the method, and logs the action.
#pragma once

#include <google/protobuf/message.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/status.h"
#include "orchestrator/api/action_log.h"
#include "orchestrator/api/credentials.h"

namespace tessera::orchestrator {

using Message = google::protobuf::Message;

inline constexpr std::size_t kMaxAdminRequestBytes = 65'536;

// One call, as its transport presents it.
struct Call {
  Introduction introduction;
  absl::FunctionRef<absl::Status(Message& request)> read;
  // Once for a unary method.
  absl::FunctionRef<absl::Status(const Message& response)> write;
  absl::FunctionRef<bool()> is_cancelled;
};

// It decides who may call a method, and what is logged.
enum class Purpose : std::uint8_t {
  kRead,
  // Logged, unless the request is a dry run.
  kAct,
  // Logged, and only for the token: a session must not be able to renew itself.
  kInvite,
  // Logged without the request, which is a secret. Open to all.
  kSignIn,
};

// Thread-safe, once the methods have been added.
class Admin {
 public:
  // Completes each response before it is written.
  using Finish = std::function<void(Message& response)>;

  Admin(std::string token, Finish finish)
      : credentials_(std::move(token)), finish_(std::move(finish)) {}

  static const google::protobuf::ServiceDescriptor& Service();

  // A method is known by its request's type. `run` may block. It takes the request and the Call,
  // and returns a StatusOr of the response.
  template <typename Request, typename Run>
  void AddUnary(Purpose purpose, const Run& run) {
    AddStream<Request>(purpose, [this, run](const Request& request, const Call& call) {
      auto response = run(request, call);
      if (!response.ok()) return response.status();
      finish_(*response);
      return call.write(*response);
    });
  }

  // The same for a `run` that writes its own responses, and returns a Status.
  template <typename Request, typename Run>
  void AddStream(Purpose purpose, const Run& run) {
    const auto run_untyped = [run](const Message& request, const Call& call) {
      return run(static_cast<const Request&>(request), call);
    };
    methods_[Request::descriptor()] = {purpose, &Request::default_instance(), run_untyped};
  }

  absl::Status Serve(const google::protobuf::MethodDescriptor& method, const Call& call);

  Credentials& credentials() { return credentials_; }
  const ActionLog& actions() const { return actions_; }

 private:
  struct Method {
    Purpose purpose = Purpose::kRead;
    const Message* request_prototype = nullptr;
    std::function<absl::Status(const Message&, const Call&)> run;
  };

  Credentials credentials_;
  ActionLog actions_;
  const Finish finish_;
  std::map<const google::protobuf::Descriptor*, Method> methods_;
};

}  // namespace tessera::orchestrator
