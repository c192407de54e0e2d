#include "testing/cluster/gateway_process.h"

#include <utility>

#include "testing/cluster/cluster.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kGuidePeriod = 20ms;
constexpr Duration kWorkerRedialPause = 50ms;

gateway::CoreOptions GatewayOptionsOf(const std::string& name, Random& random, Instant now) {
  gateway::CoreOptions options{.began = now};
  options.identity.set_name(name);
  options.identity.set_incarnation(random.Bits() | 1);
  return options;
}

}  // namespace

GatewayProcess::GatewayProcess(Cluster& cluster, std::string name)
    : Process(cluster.timeline(), std::move(name)),
      cluster_(cluster),
      core_(GatewayOptionsOf(address(), cluster.timeline().random(), Now()), *this) {
  After(0s, [this] { ReadGuide(); });
  Every(kGuidePeriod, [this] { ReadGuide(); });
}

void GatewayProcess::Kill(bool silently) {
  if (!is_alive()) return;
  MarkDead();
  if (!silently) cluster_.network().AnnounceDeath(*this);
  cluster_.OnGatewayEnded(*this);
}

void GatewayProcess::Drain() {
  Run([this] {
    core_.Drain(Now());
    core_.Advance(Now());
    Kill();
  });
}

// The guide is state, so looking at it now and then is as good as a stream that is slow.
void GatewayProcess::ReadGuide() {
  OrchestratorProcess& leader = cluster_.leader();
  if (!leader.is_alive() || leader.is_paused() || cluster_.network().IsCut(leader, *this) ||
      !leader.core()->guide().current()) {
    return;
  }
  core_.diagnostics().set_verbose(leader.core()->diagnostics().verbose());
  const v1::GuideResponse& guide = *leader.core()->guide().current();
  if (std::string bytes = guide.SerializeAsString(); bytes != guide_) {
    guide_ = std::move(bytes);
    core_.OnGuide(guide, Now());
    WakeAt(Now());
  }
}

void GatewayProcess::WakeAt(Instant time) {
  if (time >= wake_at_) return;
  wake_at_ = time;
  After(time - Now(), [this, time] {
    if (time != wake_at_) return;
    wake_at_ = Instant::max();
    WakeAt(core_.Advance(Now()));
  });
}

void GatewayProcess::Dial(WorkerId worker, const std::string& address) {
  callees_[worker] = {address, nullptr};
  After(0s, [this, worker] { OpenStream(worker); });
}

void GatewayProcess::OpenStream(WorkerId worker) {
  const auto callee = callees_.find(worker);
  if (callee == callees_.end() || callee->second.stream != nullptr) return;
  const std::shared_ptr<Stream> stream =
      cluster_.network().Dial(*this, cluster_.WorkerAt(callee->second.address));
  callee->second.stream = stream;
  stream->OnClosed(Stream::kClient, [this, worker, closed = stream.get()] {
    const auto current = callees_.find(worker);
    if (current == callees_.end() || current->second.stream.get() != closed) return;
    current->second.stream.reset();
    core_.OnWorkerClosed(worker, Now());
    WakeAt(Now());
    After(kWorkerRedialPause, [this, worker] { OpenStream(worker); });
  });
  core_.OnWorkerOpened(worker, Now());
}

void GatewayProcess::HangUp(WorkerId worker) {
  const auto callee = callees_.extract(worker);
  if (callee && callee.mapped().stream != nullptr) callee.mapped().stream->Close(Stream::kClient);
}

void GatewayProcess::Send(WorkerId worker, const v1::ServeRequest& message) {
  const auto callee = callees_.find(worker);
  if (callee == callees_.end() || callee->second.stream == nullptr) return;
  Stream& stream = *callee->second.stream;
  WorkerProcess& to = cluster_.WorkerAt(callee->second.address);
  stream.Send(Stream::kClient,
              [this, &to, &stream, message] { to.OnGateway(*this, stream, message); });
}

void GatewayProcess::OnWorker(WorkerId worker, const v1::ServeResponse& message) {
  core_.OnWorker(worker, message, Now());
  WakeAt(Now());
}

gateway::ClientId GatewayProcess::Accept(ClientProcess& client,
                                         const std::shared_ptr<Stream>& stream) {
  const gateway::ClientId id{++last_client_};
  stream->Send(Stream::kClient, [this, id, &client, accepted = stream.get()] {
    callers_[id] = {&client, accepted->shared_from_this()};
    accepted->OnClosed(Stream::kServer, [this, id] {
      if (callers_.erase(id) > 0) core_.OnClientClosed(id, Now());
      WakeAt(Now());
    });
    core_.OnClientOpened(id, Now());
  });
  return id;
}

void GatewayProcess::OnClient(gateway::ClientId client, const std::string& message) {
  core_.OnClient(client, message, Now());
  WakeAt(Now());
}

absl::StatusOr<gateway::Ticket> GatewayProcess::CheckTicket(std::string_view ticket,
                                                            std::string& /*replacement*/) {
  const std::size_t slash = ticket.rfind('/');
  if (slash == std::string_view::npos) return absl::InvalidArgumentError("that is no ticket");
  return gateway::Ticket{std::string(ticket.substr(0, slash)),
                         std::string(ticket.substr(slash + 1))};
}

bool GatewayProcess::IsClear(gateway::ClientId client) {
  return !callers_.at(client).client->IsBehind();
}

void GatewayProcess::Send(gateway::ClientId client, std::string_view message) {
  const Caller& caller = callers_.at(client);
  caller.stream->Send(Stream::kServer,
                      [to = caller.client, bytes = std::string(message)] { to->Receive(bytes); });
}

void GatewayProcess::Close(gateway::ClientId client, std::uint16_t code,
                           std::string_view /*text*/) {
  const Caller caller = callers_.extract(client).mapped();
  caller.stream->Send(Stream::kServer, [to = caller.client, code] { to->ReceiveClose(code); });
  caller.stream->Close(Stream::kServer);
}

}  // namespace tessera::sim
