#include "orchestrator/api/leader.h"

#include <utility>

#include "common/process/address.h"
#include "common/process/clock.h"
#include "common/rpc/limits.h"
#include "common/status.h"
#include "orchestrator/store/responses.h"

namespace tessera::orchestrator {
namespace {

constexpr Duration kProbeTimeout = std::chrono::milliseconds(100);
constexpr std::size_t kMaxQueuedResponseBytes = std::size_t{1} << 30;
constexpr std::size_t kMaxQueuedGuideBytes = std::size_t{4} << 20;

absl::Status StandingBy() { return absl::UnavailableError("this orchestrator is standing by"); }

template <typename Request, typename Response>
rpc::StreamHandlers<Request> Refuse(const rpc::Stream<Response>& stream) {
  stream.Close(StandingBy());
  return {.on_message = [](const Request&) {}, .on_closed = [](const absl::Status&) {}};
}

// Like MergeFrom, without copying the images.
void AddPart(v1::SaveRequest part, v1::SaveRequest& save) {
  for (v1::ImageUpdate& image : *part.mutable_images()) *save.add_images() = std::move(image);
  for (v1::SeedImage& image : *part.mutable_seed()) *save.add_seed() = std::move(image);
  part.clear_images();
  part.clear_seed();
  part.clear_partial();
  save.MergeFrom(part);
}

}  // namespace

Leader::Leader(CoreOptions options, Geometry geometry, Callbacks callbacks)
    : options_(std::move(options)),
      geometry_(std::move(geometry)),
      callbacks_(std::move(callbacks)),
      ledger_write_seconds_({0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1}),
      save_seconds_({0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5}) {}

Leader::~Leader() {
  leading_ = false;
  telemetry_loop_.Stop();
  core_loop_.Stop();
  for (EventLoop& loop : probe_loops_) loop.Stop();
}

absl::Status Leader::Lead(std::unique_ptr<store::Database> database) {
  options_.started = WallNow();
  TESSERA_ASSIGN_OR_RETURN(core_, Core::Create(*this, options_, geometry_, Now()));
  database_ = std::move(database);
  store::StoreOptions store{.event_interval = FromSeconds(options_.config.event_minutes() * 60),
                            .wall_clock = WallNow,
                            .on_change =
                                [this](v1::LedgerChange change) {
                                  Post([this, change = std::move(change)](Instant now) {
                                    core_->OnLedgerChange(change, now);
                                  });
                                },
                            .on_event = callbacks_.on_event};
  lane_ = std::make_unique<StoreLane>(*database_, std::move(store));
  leading_ = true;
  RequestAdvance();
  core_loop_.Every(Core::kAdvancePeriod, [this] { Advance(); });
  return absl::OkStatus();
}

void Leader::RequestAdvance() {
  core_loop_.Post([this] { Advance(); });
}

void Leader::Advance() {
  core_->Advance(Now());
  RunGuideErrands(Now());
  if (core_->HasStopped() || !core_->refusal().ok()) callbacks_.on_ended(core_->refusal());
}

void Leader::Post(std::function<void(Instant now)> task) {
  core_loop_.Post([task = std::move(task)] { task(Now()); });
}

absl::Status Leader::CheckLeading() const { return leading_ ? absl::OkStatus() : StandingBy(); }

absl::Status Leader::WithCore(absl::FunctionRef<void(Core&, Instant now)> use) {
  TESSERA_RETURN_IF_ERROR(CheckLeading());
  core_loop_.Call([&] {
    const Instant began = Now();
    use(*core_, began);
    visit_seconds_.Observe(ToSeconds(Now() - began));
  });
  return absl::OkStatus();
}

absl::StatusOr<bool> Leader::PostTelemetry(std::string text) {
  absl::StatusOr<telemetry::Document> document = telemetry::ParseDocument(std::move(text));
  TESSERA_RETURN_IF_ERROR(CheckLeading());
  return core_loop_.Call([&] { return core_->AcceptTelemetry(std::move(document), Now()); });
}

rpc::StreamRoute Leader::ControlRoute() {
  return rpc::ServeStream<v1::AttendRequest, v1::AttendResponse>(
      [this](const ControlStream& stream) { return AcceptControl(stream); });
}

rpc::StreamHandlers<v1::AttendRequest> Leader::AcceptControl(const ControlStream& stream) {
  if (!leading_) return Refuse<v1::AttendRequest>(stream);
  const Connection connection{++last_connection_};
  Post([this, connection, stream](Instant) { streams_[connection] = stream; });
  const auto telemetry_queued = std::make_shared<std::atomic<bool>>(false);
  const auto on_message = [=, this](v1::AttendRequest message) {
    if (message.has_telemetry()) {
      return QueueTelemetry(stream, std::move(*message.mutable_telemetry()), telemetry_queued);
    }
    Post([this, connection, message = std::move(message)](Instant now) {
      core_->OnMessage(connection, message, now);
    });
  };
  const auto on_closed = [this, connection](const absl::Status&) {
    Post([this, connection](Instant) {
      streams_.erase(connection);
      core_->OnClosed(connection);
    });
  };
  return {on_message, on_closed};
}

// A stream's next document is dropped while one is waiting, so heartbeats are never held up.
void Leader::QueueTelemetry(const ControlStream& stream, std::string text,
                            const std::shared_ptr<std::atomic<bool>>& queued) {
  if (queued->exchange(true)) return;
  telemetry_loop_.Post([this, stream, queued, text = std::move(text)]() mutable {
    const absl::StatusOr<bool> detail = PostTelemetry(std::move(text));
    *queued = false;
    v1::AttendResponse reply;
    reply.mutable_telemetry()->set_detail(detail.value_or(false));
    reply.mutable_telemetry()->set_error(MessageOf(detail.status()));
    stream.Send(reply);
  });
}

rpc::StreamRoute Leader::SaveRoute() {
  return rpc::ServeStream<v1::PersistRequest, v1::PersistResponse>(
      [this](const SaveStream& stream) { return AcceptSaves(stream); }, kMaxQueuedResponseBytes);
}

rpc::StreamHandlers<v1::PersistRequest> Leader::AcceptSaves(const SaveStream& stream) {
  if (!leading_) return Refuse<v1::PersistRequest>(stream);
  const auto on_message = [this, stream, save = v1::SaveRequest(),
                           bytes = std::size_t{0}](v1::PersistRequest message) mutable {
    if (message.has_load()) {
      return lane_->Load(message.load(), [stream](absl::StatusOr<v1::LoadResponse> result) {
        stream.Send(store::ResponseOf(std::move(result)));
      });
    }
    bytes += message.ByteSizeLong();
    if (bytes > rpc::kMaxSaveBytes) {
      return stream.Close(absl::ResourceExhaustedError("a save is at most 4 GiB"));
    }
    const bool partial = message.save_part().partial();
    AddPart(std::move(*message.mutable_save_part()), save);
    if (partial) return;
    bytes = 0;
    QueueSave(stream, std::exchange(save, {}));
  };
  return {on_message, [](const absl::Status&) {}};
}

void Leader::QueueSave(const SaveStream& stream, v1::SaveRequest save) {
  const WorkerId worker{save.worker()};
  const std::uint64_t sequence = save.sequence();
  const Instant received = Now();
  Post([=, this](Instant) { core_->OnSaveReceived(worker, received); });
  const auto done = [=, this](absl::StatusOr<v1::SaveResponse> result) {
    save_seconds_.Observe(ToSeconds(Now() - received));
    Post([=, this, status = result.status()](Instant now) {
      core_->OnSaved(worker, sequence, received, status, now);
    });
    stream.Send(store::ResponseOf(std::move(result)));
  };
  lane_->Save(std::make_shared<const v1::SaveRequest>(std::move(save)), done);
}

rpc::StreamRoute Leader::GuideRoute() {
  return rpc::ServeStream<v1::GuideRequest, v1::GuideResponse>(
      [this](const GuideStream& stream) { return AcceptGateway(stream); }, kMaxQueuedGuideBytes);
}

rpc::StreamHandlers<v1::GuideRequest> Leader::AcceptGateway(const GuideStream& stream) {
  if (!leading_) return Refuse<v1::GuideRequest>(stream);
  const Connection connection{++last_connection_};
  const auto close_unless_ok = [stream](const absl::Status& status) {
    if (!status.ok()) stream.Close(status);
  };
  Post([=, this](Instant now) {
    guide_streams_[connection] = stream;
    close_unless_ok(core_->guide().OnOpened(connection, now));
  });
  const auto on_message = [=, this](v1::GuideRequest heartbeat) {
    Post([=, this, heartbeat = std::move(heartbeat)](Instant now) {
      close_unless_ok(core_->guide().OnHeartbeat(connection, heartbeat, now));
      RunGuideErrands(now);
    });
  };
  const auto on_closed = [this, connection](const absl::Status&) {
    Post([this, connection](Instant) {
      guide_streams_.erase(connection);
      core_->guide().OnClosed(connection);
    });
  };
  return {on_message, on_closed};
}

void Leader::RunGuideErrands(Instant now) {
  Guide& guide = core_->guide();
  const Guide::Errands errands = guide.TakeErrands(now);
  // Another orchestrator may be leading by now, and silence sends the gateways to look for it.
  if (!core_->store().InDoubt(now)) {
    for (const Connection connection : errands.send_current) {
      guide_streams_[connection].Send(*guide.current());
    }
  }
  for (const Connection connection : errands.close) guide_streams_[connection].Cancel();
}

void Leader::Send(Connection connection, const v1::AttendResponse& message) {
  if (const auto found = streams_.find(connection); found != streams_.end()) {
    found->second.Send(message);
  }
}

void Leader::Close(Connection connection) {
  if (const auto closed = streams_.extract(connection)) closed.mapped().Close(absl::OkStatus());
}

void Leader::Apply(std::vector<store::Command> commands) {
  lane_->Apply(std::move(commands), [this, began = Now()](absl::Status status) {
    ledger_write_seconds_.Observe(ToSeconds(Now() - began));
    Post([this, status = std::move(status)](Instant now) { core_->OnApplied(status, now); });
  });
}

void Leader::Probe(WorkerId worker, const std::string& address) {
  probe_loops_[Raw(worker) % probe_loops_.size()].Post([this, worker, address] {
    if (!leading_) return;
    const bool refused = tessera::Probe(address, kProbeTimeout) == ProbeResult::kRefused;
    Post([this, worker, refused](Instant now) { core_->OnProbed(worker, refused, now); });
  });
}

}  // namespace tessera::orchestrator
