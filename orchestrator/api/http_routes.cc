#include "orchestrator/api/http_routes.h"

#include <utility>

#include "common/http/operations.h"
#include "common/process/clock.h"
#include "common/status.h"
#include "orchestrator/api/metrics.h"
#include "orchestrator/api/state_json.h"
#include "orchestrator/telemetry/geometry_json.h"

namespace tessera::orchestrator {
namespace {

http::Response ErrorOf(const absl::Status& status) {
  if (absl::IsInvalidArgument(status)) return http::Error(400, MessageOf(status));
  return http::Error(absl::IsResourceExhausted(status) ? 429 : 503, MessageOf(status));
}

http::Route ReadRoute(Leader& leader, std::string path,
                      std::function<std::string(Core&, Instant)> write) {
  const auto handler = [&leader, write = std::move(write)](const http::Request&) {
    std::string json;
    const absl::Status status =
        leader.WithCore([&](Core& core, Instant now) { json = write(core, now); });
    return status.ok() ? http::Json(std::move(json)) : ErrorOf(status);
  };
  return {.path = std::move(path), .handler = handler};
}

http::Route TelemetryRoute(Leader& leader) {
  const auto handler = [&leader](http::Request request) {
    const absl::StatusOr<bool> detail = leader.PostTelemetry(std::move(request.body));
    if (!detail.ok()) return ErrorOf(detail.status());
    return http::Json(*detail ? R"({"ok":true,"detail":true})" : R"({"ok":true,"detail":false})");
  };
  return {.method = http::Method::kPost, .path = "/api/telemetry", .handler = handler};
}

// The document is made on first use, off the core's thread: it can run to many megabytes.
http::Route GeometryRoute(const Geometry& geometry, const std::string& world_name) {
  const auto handler = [geometry, world_name, json = std::string()](const http::Request&) mutable {
    if (json.empty()) json = telemetry::GeometryJson(geometry, world_name);
    return http::Json(json);
  };
  return {.path = "/api/map/geometry", .handler = handler};
}

std::string MapJson(Core& core, Instant now) {
  return core.board().MapJson(now, WallNow(), core.mesh().ledger().world().geometry_version());
}

absl::Status Readiness(Leader& leader) {
  std::string trouble;
  TESSERA_RETURN_IF_ERROR(leader.WithCore([&](const Core& core, Instant now) {
    trouble = core.store().Trouble(now);
    if (trouble.empty() && !core.IsAdopted()) trouble = "the world is being opened";
    if (core.Phase().starts_with("stop")) trouble = "the world is stopping";
  }));
  return trouble.empty() ? absl::OkStatus() : absl::UnavailableError(trouble);
}

}  // namespace

std::vector<http::Route> HttpRoutes(Leader& leader, const Geometry& geometry,
                                    const std::string& world_name) {
  std::vector<http::Route> routes = {
      TelemetryRoute(leader),
      GeometryRoute(geometry, world_name),
      ReadRoute(leader, "/api/map", MapJson),
      ReadRoute(leader, "/api/state", StateJson),
      ReadRoute(leader, "/api/cost",
                [](const Core& core, Instant now) { return core.board().CostJson(now); }),
  };
  http::AddOperations(
      {.write_metrics = [&leader](MetricsSink& sink) { WriteMetrics(leader, sink); },
       .readiness = [&leader] { return Readiness(leader); }},
      routes);
  return routes;
}

}  // namespace tessera::orchestrator
