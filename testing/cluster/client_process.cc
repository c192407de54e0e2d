#include "testing/cluster/client_process.h"

#include <algorithm>
#include <utility>

#include "testing/cluster/cluster.h"

namespace tessera::sim {
namespace {

constexpr Duration kClientWatchPeriod = std::chrono::milliseconds(100);

}  // namespace

ClientProcess::ClientProcess(Cluster& cluster, const std::string& character,
                             const testing::ClientOptions& options)
    : Process(cluster.timeline(), character),
      Client(character + "/" + options.role, options.kind),
      cluster_(cluster) {
  Resume(options.gateway);
  Every(kClientWatchPeriod, [this] { Watch(); });
}

std::string ClientProcess::gateway() const { return gateway_ != nullptr ? gateway_->name() : ""; }

void ClientProcess::HangUp() {
  if (stream_ != nullptr) std::exchange(stream_, nullptr)->Close(Stream::kClient);
  OnClosed();
}

void ClientProcess::Cut() {
  Flush();
  stays_away_ = true;
  HangUp();
}

void ClientProcess::Vanish() {
  Flush();
  if (stream_ != nullptr) stream_->Deaden();
  Cut();
}

void ClientProcess::Resume(const std::string& gateway) {
  HangUp();
  stays_away_ = false;
  const std::vector<GatewayProcess*> live = cluster_.LiveGateways();
  if (live.empty() || state() == State::kEnded) return;
  auto chosen = std::ranges::find(live, gateway, &GatewayProcess::name);
  if (chosen == live.end()) {
    chosen = std::ranges::find(live, gateway_);
    if (chosen == live.end() || ++chosen == live.end()) chosen = live.begin();
  }
  gateway_ = *chosen;
  stream_ = cluster_.network().Dial(*this, *gateway_);
  stream_->OnClosed(Stream::kClient, [this, closed = stream_.get()] {
    if (closed == stream_.get()) HangUp();
  });
  id_ = gateway_->Accept(*this, stream_);
  heard_at_ = Now();
  OnOpened();
  Flush();
}

void ClientProcess::Watch() {
  if (stream_ != nullptr && ToSeconds(Now() - heard_at_) > kSilenceSeconds) HangUp();
  if (state() == State::kEnded) {
    HangUp();
    MarkDead();
  }
  if (state() == State::kDisconnected && !stays_away_) Resume();
}

void ClientProcess::SendBytes(std::string_view message) {
  if (stream_ == nullptr) return;
  stream_->Send(Stream::kClient, [to = gateway_, id = id_, bytes = std::string(message)] {
    to->OnClient(id, bytes);
  });
}

void ClientProcess::Flush() {
  for (const std::string& message : TakeOutgoing()) SendBytes(message);
}

bool ClientProcess::IsBehind() {
  return skipped_share_ > 0 && cluster_.timeline().random().Chance(skipped_share_);
}

void ClientProcess::Receive(const std::string& message) {
  heard_at_ = Now();
  OnMessage(message);
  Flush();
}

void ClientProcess::ReceiveClose(std::uint16_t code) {
  close_code_ = code;
  OnClosed(code);
}

}  // namespace tessera::sim
