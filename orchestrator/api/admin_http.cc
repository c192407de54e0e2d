#include "orchestrator/api/admin_http.h"

#include <google/protobuf/util/json_util.h>

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tessera::orchestrator {
namespace {

namespace json = google::protobuf::util;

absl::Status ReadJson(const std::string& body, Message& request) {
  if (body.empty()) return absl::OkStatus();
  const auto status = json::JsonStringToMessage(body, &request);
  if (status.ok()) return absl::OkStatus();
  // Its further lines quote the body, and may begin or end within a character.
  const std::string cause(status.message().substr(0, status.message().find('\n')));
  return absl::InvalidArgumentError(
      absl::StrCat("the body is not a valid ", request.GetTypeName(), ": ", cause));
}

absl::Status WriteJson(const Message& response, std::string& body) {
  json::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  const auto status = json::MessageToJsonString(response, &body, options);
  return status.ok() ? absl::OkStatus() : absl::InternalError(std::string(status.message()));
}

}  // namespace

void AddAdminRoutes(Admin& admin, const std::function<bool()>& is_closing,
                    std::vector<http::Route>& routes) {
  for (int index = 0; index < Admin::Service().method_count(); ++index) {
    const google::protobuf::MethodDescriptor& method = *Admin::Service().method(index);
    if (method.server_streaming()) continue;
    const auto handler = [&admin, &method, is_closing](const http::Request& request) {
      std::string body;
      const absl::Status status = admin.Serve(
          method, {.introduction = {.authorization = request.Header("authorization"),
                                    .stated_name = request.Header(kStatedNameHeader),
                                    .peer = request.peer},
                   .read = [&](Message& message) { return ReadJson(request.body, message); },
                   .write = [&](const Message& response) { return WriteJson(response, body); },
                   .is_cancelled = is_closing});
      return status.ok() ? http::Json(std::move(body)) : http::Error(status);
    };
    // Admin checks the credential itself, so that a refusal is logged.
    routes.push_back({.method = http::Method::kPost,
                      .path = "/api/v1/" + method.name(),
                      .handler = handler,
                      .access = http::Access::kOpen,
                      .max_body_bytes = kMaxAdminRequestBytes});
  }
}

}  // namespace tessera::orchestrator
