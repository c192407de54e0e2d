#include "tests/e2e/players/plaza_mesh.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/process/clock.h"
#include "common/process/token.h"
#include "tests/e2e/harness/http.h"
#include "tests/e2e/harness/must.h"

namespace tessera::e2e {

void UsePlaza(Mesh& mesh) {
  mesh.UseGame(TESSERA_PLAZA_GAME, TESSERA_PLAZA_WORLD);
  mesh.Unset("game.travellers");
}

Process& OpenPlaza(Mesh& mesh, int gateways) {
  UsePlaza(mesh);
  Process& up = mesh.Up(2, {"--gateways", absl::StrCat(gateways)});
  const State state = mesh.AwaitSettled(2);
  if (LeaseOf(state, "west").worker() != "w1") mesh.Tessera({"move", "west", "w1"});
  if (LeaseOf(state, "east").worker() != "w2") mesh.Tessera({"move", "east", "w2"});
  for (const v1::GatewayState& gateway : state.gateways()) AwaitGateway(mesh, gateway.id());
  return up;
}

v1::GatewayState AwaitGateway(Mesh& mesh, const std::string& name, pid_t not_pid) {
  const auto is_it = [&](const v1::GatewayState& gateway) {
    return gateway.id() == name && std::cmp_not_equal(gateway.pid(), not_pid);
  };
  const State state = mesh.AwaitState(
      name, [&](const State& latest) { return std::ranges::any_of(latest.gateways(), is_it); });
  v1::GatewayState gateway = *std::ranges::find_if(state.gateways(), is_it);
  Await(name + " to be ready",
        [&] { return Get(gateway.http_address(), "/readyz").status == 200; });
  return gateway;
}

client::GatewayUrl UrlOf(const v1::GatewayState& gateway) {
  return client::GatewayUrl::Parse(gateway.client_url()).value();
}

std::vector<client::GatewayUrl> GatewayUrls(Mesh& mesh) {
  State state = mesh.GetState();
  std::ranges::sort(*state.mutable_gateways(), {}, &v1::GatewayState::id);
  std::vector<client::GatewayUrl> urls;
  for (const v1::GatewayState& gateway : state.gateways()) urls.push_back(UrlOf(gateway));
  return urls;
}

gateway::Claims ClaimsOf(const std::string& character) {
  return {.character = character, .world = "plaza", .expires = WallNow() + std::chrono::hours(1)};
}

std::string Sign(const Mesh& mesh, const gateway::Claims& claims) {
  return Must(gateway::MintTicket(claims, Must(FindTicketSecret(mesh.data_folder()))));
}

}  // namespace tessera::e2e
