#include "worker/players/gateway_streams.h"

#include <algorithm>
#include <utility>

#include "common/log.h"
#include "worker/replication/schema.h"
#include "worker/sim/world.h"

namespace tessera::worker {
namespace {

v1::Schema SchemaOf(const Game::Declarations& game, double region_size) {
  v1::Schema schema;
  schema.set_region_size(region_size);
  DescribeKindsAndEvents(game, schema);
  for (const internal::CommandDeclaration& declared : game.players.commands) {
    v1::CommandSchema& command = *schema.add_commands();
    command.set_name(declared.name);
    DescribeRecord(declared.fields, *command.mutable_fields());
    command.mutable_roles()->Add(declared.roles.begin(), declared.roles.end());
    command.set_per_second(declared.per_second);
    command.set_coalesce(declared.coalesce);
  }
  return schema;
}

diagnostics::Event EventOf(const Game::Declarations& game, std::uint64_t gateway, const Fate& fate,
                           Rejection rejection) {
  diagnostics::Event event{
      .channel = diagnostics::Channel::kCommand,
      .stage = diagnostics::Stage::kApplied,
      .outcome = fate.reason == diagnostics::Reason::kExecuted ? diagnostics::Outcome::kExecuted
                                                               : diagnostics::Outcome::kCancelled,
      .reason = fate.reason,
      .correlation = diagnostics::Correlation::OfCommand(gateway, fate.link, fate.sequence),
      .owner = diagnostics::OwnerOf(fate.link)};
  if (fate.type)
    event.subject = diagnostics::Subject::Declared(game.players.commands[*fate.type].name);
  if (rejection != Rejection::kNone) {
    event.outcome = diagnostics::Outcome::kRejected;
    event.reason = diagnostics::ReasonFor(rejection);
  }
  return event;
}

}  // namespace

GatewayStreams::GatewayStreams(WorkerId self, World& world, double region_size, Port& port,
                               diagnostics::Recorder& recorder)
    : self_(self),
      world_(world),
      port_(port),
      recorder_(recorder),
      region_size_(RegionSizeOf(world.game, region_size)),
      publisher_(world, region_size_) {}

bool GatewayStreams::Greet(GatewayStream stream, const v1::ServeRequest& message) {
  if (!message.has_gateway() || message.worker() != Raw(self_)) return false;
  const std::uint64_t incarnation = message.gateway().incarnation();
  const auto older = std::ranges::find(gateways_, incarnation,
                                       [](const auto& entry) { return entry.second.incarnation; });
  if (older != gateways_.end()) Close(older->first);
  if (gateways_.size() == kMaxGateways) return false;
  gateways_[stream] = {incarnation, publisher_.AddSubscriber(message.gateway().name())};
  world_.players.lines().try_emplace(incarnation);
  v1::ServeResponse greeting;
  greeting.set_tick(Raw(world_.tick));
  *greeting.mutable_schema() = SchemaOf(world_.game, region_size_);
  recorder_.SetRegistry(greeting.schema().SerializeAsString());
  port_.SendGateway(stream, greeting);
  return true;
}

void GatewayStreams::OnMessage(GatewayStream stream, v1::ServeRequest message) {
  if (!gateways_.contains(stream) && !Greet(stream, message)) return port_.CloseGateway(stream);
  const Gateway& gateway = gateways_.at(stream);
  absl::Status status;
  if (message.has_subscriptions()) {
    status = publisher_.OnSubscriptions(gateway.subscriber, message.subscriptions());
  }
  if (!world_.players.lines().at(gateway.incarnation).Take(*message.mutable_sessions())) {
    status = absl::ResourceExhaustedError("too many of its clients are waiting to join");
  }
  if (status.ok()) return;
  log::Warning("ending a gateway's stream", {{"cause", status}});
  Close(stream);
}

void GatewayStreams::OnClosed(GatewayStream stream) {
  const auto gone = gateways_.extract(stream);
  if (!gone) return;
  publisher_.RemoveSubscriber(gone.mapped().subscriber);
  world_.players.lines().erase(gone.mapped().incarnation);
}

void GatewayStreams::Close(GatewayStream stream) {
  OnClosed(stream);
  port_.CloseGateway(stream);
}

void GatewayStreams::CountBytes(const Line& line, const v1::SessionReports& reports) {
  for (const v1::SessionReport& report : reports.reports()) {
    if (const std::optional<ContainerKey> container = line.ContainerOf(report.link())) {
      publisher_.CountGatewayBytes(*container, report.ByteSizeLong());
    }
  }
}

void GatewayStreams::RecordFates(std::uint64_t gateway, const v1::SessionReports& reports,
                                 Instant now) {
  std::vector<Fate>& fates = world_.players.lines().at(gateway).fates;
  if (fates.empty()) return;
  absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, Rejection> rejections;
  for (const v1::SessionReport& report : reports.reports()) {
    for (const v1::RejectedCommand& rejected : report.rejected()) {
      rejections[{report.link(), rejected.sequence()}] = static_cast<Rejection>(rejected.reason());
    }
  }
  for (const Fate& fate : fates) {
    const auto rejection = rejections.find(std::pair(fate.link, fate.sequence));
    const bool is_rejected =
        rejection != rejections.end() && fate.reason != diagnostics::Reason::kStaleRevision;
    recorder_.Record(
        EventOf(world_.game, gateway, fate, is_rejected ? rejection->second : Rejection::kNone),
        now);
  }
  fates.clear();
}

void GatewayStreams::Send(Instant now) {
  for (const auto& [stream, gateway] : gateways_) {
    v1::ServeResponse response;
    response.set_tick(Raw(world_.tick));
    v1::SessionReports& reports = *response.mutable_sessions();
    Line& line = world_.players.lines().at(gateway.incarnation);
    reports = line.TakeReports(world_.tick);
    RecordFates(gateway.incarnation, reports, now);
    if (std::optional<v1::Feed> feed = publisher_.TakeFeed(gateway.subscriber)) {
      *response.mutable_feed() = std::move(*feed);
    }
    const bool is_quiet =
        reports.reports().empty() && reports.counteroffers().empty() && !response.has_feed();
    if (is_quiet) continue;
    CountBytes(line, reports);
    port_.SendGateway(stream, response);
  }
}

}  // namespace tessera::worker
