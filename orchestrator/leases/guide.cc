#include "orchestrator/leases/guide.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/log.h"

namespace tessera::orchestrator {
namespace {

constexpr std::size_t kMaxUrlLength = 512;

// They end up in a Location header, a page and a terminal.
bool IsPlainUrl(const std::string& text) {
  return text.size() <= kMaxUrlLength && std::ranges::all_of(text, absl::ascii_isgraph);
}

absl::Status CheckHeartbeat(const v1::GuideRequest& heartbeat) {
  if (!IsWorkerName(heartbeat.gateway().name())) {
    return absl::InvalidArgumentError("a gateway's name is " + std::string(kWorkerNameRule));
  }
  const std::string& url = heartbeat.client_url();
  if (!IsPlainUrl(url) || !IsPlainUrl(heartbeat.address()) ||
      !IsPlainUrl(heartbeat.http_address())) {
    return absl::InvalidArgumentError(absl::StrCat("a gateway's addresses are at most ",
                                                   kMaxUrlLength,
                                                   " printable ASCII characters, without spaces"));
  }
  if (!url.starts_with("ws://") && !url.starts_with("wss://")) {
    return absl::InvalidArgumentError("a gateway's client URL begins with ws:// or wss://");
  }
  return absl::OkStatus();
}

bool ListsSameWorkers(const v1::GuideResponse& a, const v1::GuideResponse& b) {
  return std::ranges::equal(a.workers(), b.workers(), {}, &v1::LivingWorker::worker,
                            &v1::LivingWorker::worker);
}

}  // namespace

absl::Status Guide::OnOpened(Connection connection, Instant now) {
  if (gateways_.size() >= kMaxGateways) {
    return absl::ResourceExhaustedError(
        absl::StrCat("a mesh has at most ", kMaxGateways, " gateways"));
  }
  gateways_[connection] = {.opened = now, .heard = now};
  return absl::OkStatus();
}

absl::Status Guide::OnHeartbeat(Connection connection, const v1::GuideRequest& heartbeat,
                                Instant now) {
  const auto found = gateways_.find(connection);
  if (found == gateways_.end()) return absl::UnavailableError("the gateway has been forgotten");
  if (absl::Status status = CheckHeartbeat(heartbeat); !status.ok()) {
    gateways_.erase(found);
    return status;
  }
  Gateway& gateway = found->second;
  if (!gateway.heartbeat.has_gateway()) {
    log::Info("a gateway joined",
              {{"gateway", heartbeat.gateway().name()}, {"pid", heartbeat.pid()}});
  }
  gateway.heartbeat = heartbeat;
  gateway.heartbeat.clear_diagnostics();
  gateway.heartbeat.DiscardUnknownFields();
  if (heartbeat.has_diagnostics()) answers_[heartbeat.gateway().name()] = heartbeat.diagnostics();
  gateway.heard = now;
  gateway.is_owed_answer = true;
  return absl::OkStatus();
}

void Guide::Follow(const v1::WorldSpec& world, const store::Ledger& ledger, bool stopping) {
  const std::uint64_t revision = ledger.world().revision();
  if (current_ && current_->revision() == revision && current_->stopping() == stopping) return;
  v1::GuideResponse next;
  next.set_revision(revision);
  next.set_world(world.name());
  next.set_tick_hz(world.tick_hz());
  *next.mutable_players() = world.players();
  next.set_stopping(stopping);
  for (const auto& [id, record] : ledger.workers()) {
    if (record.fenced()) continue;
    v1::LivingWorker& worker = *next.add_workers();
    worker.set_worker(Raw(id));
    worker.set_name(record.name());
    worker.set_seam_address(record.seam_address());
  }
  // The revision rises with every save, which is no news to a gateway.
  if (!current_ || current_->stopping() != stopping || !ListsSameWorkers(*current_, next)) {
    TellAll();
  }
  current_ = std::move(next);
}

void Guide::Order(const v1::DiagnosticsOrder& order) {
  order_ = order;
  TellAll();
}

void Guide::TellAll() {
  for (auto& [connection, gateway] : gateways_) {
    gateway.is_owed_answer = gateway.heartbeat.has_gateway();
  }
}

Guide::Errands Guide::TakeErrands(Instant now) {
  if (current_) *current_->mutable_diagnostics() = order_;
  order_.clear_inquiry();
  Errands errands;
  for (auto& [connection, gateway] : gateways_) {
    if (now - gateway.heard > kForgottenAfter) {
      log::Warning("a gateway has fallen silent",
                   {{"gateway", gateway.heartbeat.gateway().name()}});
      errands.close.push_back(connection);
    } else if (current_ && std::exchange(gateway.is_owed_answer, false)) {
      errands.send_current.push_back(connection);
    }
  }
  for (const Connection connection : errands.close) gateways_.erase(connection);
  return errands;
}

std::vector<const Guide::Gateway*> Guide::Gateways() const {
  std::map<std::string_view, const Gateway*> by_name;
  for (const auto& [connection, gateway] : gateways_) {
    if (gateway.heartbeat.has_gateway()) by_name[gateway.heartbeat.gateway().name()] = &gateway;
  }
  std::vector<const Gateway*> gateways;
  gateways.reserve(by_name.size());
  for (const auto& [name, gateway] : by_name) gateways.push_back(gateway);
  return gateways;
}

}  // namespace tessera::orchestrator
