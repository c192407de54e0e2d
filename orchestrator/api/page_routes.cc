#include "orchestrator/api/page_routes.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "orchestrator/dashboard/assets.h"

namespace tessera::orchestrator {
namespace {

http::Response ServeAsset(const http::Asset& asset, const http::Request& request) {
  http::Response response{.content_type = std::string(asset.content_type)};
  response.headers.emplace_back("ETag", asset.etag);
  for (const auto& [name, value] : http::kAssetHeaders) response.headers.emplace_back(name, value);
  if (http::IsCached(asset, request.Header("if-none-match"))) {
    response.status = 304;
  } else {
    response.body = asset.bytes;
  }
  return response;
}

// That of the gateway with the fewest clients.
absl::StatusOr<std::string> FindPlayUrl(const Core& core, Instant now) {
  std::vector<const Guide::Gateway*> gateways = core.guide().Gateways();
  std::erase_if(gateways, [&](const auto* gateway) { return !gateway->IsReachable(now); });
  if (gateways.empty()) return absl::UnavailableError("no gateway is running");
  const Guide::Gateway* idlest = std::ranges::min(
      gateways, {}, [](const auto* gateway) { return gateway->heartbeat.clients(); });
  // From ws://HOST/ws to http://HOST/play, and likewise from wss to https.
  const absl::string_view rest = absl::StripPrefix(idlest->heartbeat.client_url(), "ws");
  return absl::StrCat("http", absl::StripSuffix(absl::StripSuffix(rest, "/"), "/ws"), "/play");
}

http::Response RedirectToPlay(Leader& leader) {
  const absl::StatusOr<std::string> url = leader.Ask<std::string>(FindPlayUrl);
  if (!url.ok()) return http::Error(url.status());
  return {.status = 307, .content_type = "text/plain", .headers = {{"Location", *url}}};
}

}  // namespace

void AddPageRoutes(Leader& leader, std::vector<http::Route>& routes) {
  for (const http::Asset& asset : DashboardAssets()) {
    routes.push_back(
        {.path = std::string(asset.path),
         .handler = [&asset](const http::Request& request) { return ServeAsset(asset, request); },
         .access = http::Access::kOpen});
  }
  routes.push_back({.path = "/play",
                    .handler = [&leader](const http::Request&) { return RedirectToPlay(leader); },
                    .access = http::Access::kOpen});
}

}  // namespace tessera::orchestrator
