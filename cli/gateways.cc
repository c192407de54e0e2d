#include "cli/gateways.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/log.h"
#include "common/process/exit_code.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

// Of ws://HOST:PORT/ws.
std::string AddressIn(const std::string& url) {
  const std::size_t start = url.find("//") + 2;
  return url.substr(start, url.find('/', start) - start);
}

}  // namespace

Command Gateways::CommandFor(const std::string& name, const std::string& address) const {
  return WithArguments(command_, {"--name", name, "--listen", address});
}

absl::Status Gateways::Start(const Command& command, int count, int first_port, Instant now) {
  command_ = command;
  for (int index = 0; index < count; ++index) {
    const std::string name = absl::StrCat("gateway-", index + 1);
    const std::string address = absl::StrCat("127.0.0.1:", first_port > 0 ? first_port + index : 0);
    Supervised process(name, CommandFor(name, address));
    TESSERA_RETURN_IF_ERROR(process.Start(now));
    gateways_.push_back({std::move(process)});
  }
  return absl::OkStatus();
}

std::optional<std::string> Gateways::Tend(Instant now) {
  for (auto next = gateways_.begin(); next != gateways_.end();) {
    const auto gateway = next++;
    Supervised& process = gateway->process;
    const std::optional<Exit> exit = process.Reap();
    if (!exit) {
      process.RestartIfDue(now);
    } else if (exit->code == kExitDone) {
      log::Info("a gateway has left", {{"name", process.name()}});
      gateways_.erase(gateway);
    } else if (exit->code == kExitBadUsage || (exit->code == kExitFailed && gateway->url.empty())) {
      return process.name();
    } else {
      process.ScheduleRestart(*exit, now);
    }
  }
  return std::nullopt;
}

bool Gateways::Locate(const v1::GetStateResponse& state) {
  for (auto& [process, url] : gateways_) {
    const auto listed = std::ranges::find(state.gateways(), process.name(), &v1::GatewayState::id);
    if (!url.empty() || listed == state.gateways().end()) continue;
    url = listed->client_url();
    process.set_command(CommandFor(process.name(), AddressIn(url)));
  }
  return std::ranges::none_of(gateways_, [](const Gateway& one) { return one.url.empty(); });
}

std::vector<std::string> Gateways::Urls() const {
  std::vector<std::string> urls;
  for (const Gateway& gateway : gateways_) urls.push_back(gateway.url);
  return urls;
}

void Gateways::Signal(int signal) const {
  for (const Gateway& gateway : gateways_) gateway.process.Signal(signal);
}

bool Gateways::HaveAllExited() {
  return std::ranges::all_of(gateways_, [](Gateway& one) { return one.process.HasExited(); });
}

std::string PlayUrlOf(const std::string& client_url) {
  return "http://" + AddressIn(client_url) + "/play";
}

}  // namespace tessera::cli
