#include "common/http/operations.h"

#include <utility>

#include "common/status.h"

namespace tessera::http {
namespace {

Response Healthy(const Request& /*request*/) { return Json(R"({"ok":true})"); }

}  // namespace

void AddOperations(Operations operations, std::vector<Route>& routes) {
  auto metrics = [write_metrics = std::move(operations.write_metrics)](const Request&) {
    MetricsSink sink;
    WriteProcessMetrics(sink);
    write_metrics(sink);
    return Response{.content_type = "text/plain; version=0.0.4; charset=utf-8",
                    .body = sink.Text()};
  };
  auto ready = [readiness = std::move(operations.readiness)](const Request& request) {
    const absl::Status status = readiness();
    return status.ok() ? Healthy(request) : Error(503, MessageOf(status));
  };
  routes.push_back({Method::kGet, "/metrics", std::move(metrics), Access::kOpen});
  routes.push_back({Method::kGet, "/healthz", Healthy, Access::kOpen});
  routes.push_back({Method::kGet, "/readyz", std::move(ready), Access::kOpen});
}

}  // namespace tessera::http
