#include "orchestrator/api/http_routes.h"

#include <optional>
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

// The document is made once for each version, off the core's thread: it can run to many megabytes.
// A standby shows the authored containers.
class GeometryDocument {
 public:
  GeometryDocument(Leader& leader, Geometry authored, std::string world_name)
      : leader_(leader), geometry_(std::move(authored)), world_name_(std::move(world_name)) {}

  http::Response operator()(const http::Request& /*request*/) {
    leader_.WithCore([this](const Core& core, Instant) { Follow(core); }).IgnoreError();
    if (json_.empty()) json_ = telemetry::GeometryJson(geometry_, world_name_, on_demand_);
    return http::Json(json_);
  }

 private:
  void Follow(const Core& core) {
    const store::Ledger& ledger = core.mesh().ledger();
    if (!core.IsAdopted() || version_ == ledger.world().geometry_version()) return;
    version_ = ledger.world().geometry_version();
    geometry_ = core.geometry();
    on_demand_.clear();
    for (const ContainerKey container : core.demand().live()) {
      if (IsOnDemand(container) && !ledger.TenureOf(container).vacant()) {
        on_demand_.push_back(container);
      }
    }
    json_.clear();
  }

  Leader& leader_;
  Geometry geometry_;
  std::string world_name_;
  std::vector<ContainerKey> on_demand_;
  std::optional<std::uint32_t> version_;
  std::string json_;
};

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
      {.path = "/api/map/geometry", .handler = GeometryDocument(leader, geometry, world_name)},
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
