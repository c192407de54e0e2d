#include "testing/cluster/worker_process.h"

#include <algorithm>
#include <utility>

#include "common/process/exit_code.h"
#include "common/status.h"
#include "testing/cluster/cluster.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kRedialPause = 50ms;

v1::Hello HelloOf(const std::string& name, const std::string& address, std::uint64_t nonce,
                  double capacity) {
  v1::Hello hello;
  hello.set_name(name);
  hello.set_nonce(nonce);
  hello.set_seam_address(address);
  hello.set_capacity(capacity);
  return hello;
}

}  // namespace

WorkerProcess::WorkerProcess(Cluster& cluster, std::string name, std::string address,
                             double capacity)
    : Process(cluster.timeline(), std::move(address)),
      cluster_(cluster),
      name_(std::move(name)),
      nonce_(cluster.timeline().random().Bits()),
      game_(cluster.MakeGame(*this)),
      attendance_(HelloOf(name_, this->address(), nonce_, capacity), cluster.options().standby,
                  vitals_, Now()) {
  After(0s, [this] { DialControl(); });
  Every(worker::Attendance::kAdvancePeriod, [this] { KeepAttending(); });
}

bool WorkerProcess::IsRunning() const {
  return is_alive() && !is_paused() && !dying_ && core_ != nullptr && Now() >= busy_until_;
}

std::vector<ContainerKey> WorkerProcess::OpenContainers() const {
  std::vector<ContainerKey> open;
  if (core_ == nullptr) return open;
  for (const auto& [container, holding] : core_->holdings().all()) {
    if (holding.open) open.push_back(container);
  }
  return open;
}

std::optional<ContainerKey> WorkerProcess::UnpreparedContainer() const {
  if (core_ == nullptr) return std::nullopt;
  for (const auto& [container, holding] : core_->holdings().all()) {
    if (holding.preparing && !holding.prepared) return container;
  }
  return std::nullopt;
}

void WorkerProcess::Kill(bool silently) {
  harmed = true;
  if (!is_alive()) return;
  MarkDead();
  if (!silently) cluster_.network().AnnounceDeath(*this);
  cluster_.OnWorkerEnded(*this);
}

void WorkerProcess::Hang(Duration length) {
  harmed = true;
  busy_until_ = std::max(busy_until_, Now() + length);
}

void WorkerProcess::Drain() {
  Post([this] {
    if (core_ == nullptr) return End({kExitDone, "it had not joined"});
    core_->Drain(Now());
  });
}

void WorkerProcess::CrashInGameCode() {
  if (std::exchange(dying_, true)) return;
  harmed = true;
  vitals_.crashed_container = vitals_.running_container.load();
  After(300ms, [this] { Kill(); });
}

void WorkerProcess::DialControl() {
  attached_ = false;
  orchestrator_ = &cluster_.OrchestratorAt(dials_++);
  control_ = cluster_.network().Dial(*this, *orchestrator_);
  control_->OnClosed(Stream::kClient, [this] {
    attached_ = false;
    After(kRedialPause, [this] { DialControl(); });
  });
  Send(attendance_.Greet(Now()));
}

void WorkerProcess::Send(const v1::AttendRequest& message) {
  if (control_ == nullptr) return;
  control_->Send(Stream::kClient, [this, to = orchestrator_, stream = control_.get(), message] {
    to->OnControl(*this, *stream, message);
  });
}

void WorkerProcess::KeepAttending() {
  const worker::Attendance::Action action = attendance_.Advance(Now());
  if (action.send) Send(*action.send);
  if (action.reset) control_->Close(Stream::kClient);
}

void WorkerProcess::OnControl(const v1::AttendResponse& message) {
  attendance_.OnMessage(message, Now());
  if (message.has_update()) cluster_.OnUpdate(message.update());
  Post(
      [this, message, received = Now()] {
        core_ != nullptr ? core_->OnControl(message, received) : Join(message, received);
      },
      !message.has_pulse() && !message.has_telemetry());
  if (!message.has_welcome()) return;
  attached_ = true;
  DialSaves(*orchestrator_);
}

void WorkerProcess::Join(const v1::AttendResponse& message, Instant received) {
  if (message.has_goodbye()) End(worker::ExitFor(message.goodbye()));
  if (!message.has_welcome()) return;
  const auto work = [this] { return work_; };
  worker::CoreOptions options{.name = name_,
                              .nonce = nonce_,
                              .clock = work,
                              .cpu_clock = work,
                              .max_unsaved_handovers = cluster_.options().max_unsaved_handovers};
  id_ = WorkerId{message.welcome().worker()};
  last_tick_ = cluster_.timeline().now();
  auto core =
      worker::Core::Create(game_, message.welcome(), std::move(options), *this, vitals_, received);
  if (!core.ok()) {
    cluster_.Fail("game", MessageOf(core.status()));
    return End({kExitBadUsage, MessageOf(core.status())});
  }
  core_ = *std::move(core);
}

void WorkerProcess::DialSaves(OrchestratorProcess& orchestrator) {
  if (saves_ != nullptr) saves_->Close(Stream::kClient);
  store_ = &orchestrator;
  saves_ = cluster_.network().Dial(*this, orchestrator);
  saves_->OnClosed(Stream::kClient, [this, closed = saves_.get()] {
    if (closed != saves_.get()) return;
    After(kRedialPause, [this] {
      if (!saves_->IsOpen(Stream::kClient)) DialSaves(*store_);
    });
  });
  Post([this] { core_->OnSaveStreamOpened(); });
}

void WorkerProcess::OnPersisted(const v1::PersistResponse& response) {
  Post([this, response] { core_->OnPersisted(response, Now()); });
}

void WorkerProcess::SendControl(const v1::AttendRequest& message) {
  if (dying_) return;
  if (message.has_telemetry()) telemetry_ = message.telemetry();
  Send(message);
}

void WorkerProcess::SendSeam(const std::string& address, const v1::CrossRequest& message) {
  if (dying_) return;
  WorkerProcess& peer = cluster_.WorkerAt(address);
  std::shared_ptr<Stream>& stream = seams_[WorkerId{message.to_worker()}];
  if (stream == nullptr || !stream->IsOpen(Stream::kClient)) {
    stream = cluster_.network().Dial(*this, peer);
  }
  stream->Send(Stream::kClient, [&peer, message] {
    const auto take = [&peer, message, received = peer.Now()] {
      if (peer.core_ != nullptr) peer.core_->OnSeam(message, received);
    };
    peer.Post(take);
  });
}

void WorkerProcess::HangUp(WorkerId peer) { seams_.erase(peer); }

void WorkerProcess::Save(std::shared_ptr<const v1::SaveRequest> save) {
  if (dying_) return;
  save = cluster_.OnSave(std::move(save));
  saves_->Send(Stream::kClient, [this, to = store_, stream = saves_.get(), save] {
    to->OnSave(*this, *stream, save);
  });
}

void WorkerProcess::Load(const v1::LoadRequest& load) {
  if (dying_ || cluster_.DropsLoads()) return;
  saves_->Send(Stream::kClient, [this, to = store_, stream = saves_.get(), load] {
    to->OnLoad(*this, *stream, load);
  });
}

void WorkerProcess::OnGateway(GatewayProcess& gateway, Stream& stream,
                              const v1::ServeRequest& message) {
  auto caller = std::ranges::find(callers_, &stream,
                                  [](const auto& entry) { return entry.second.stream.get(); });
  if (caller == callers_.end()) {
    const worker::GatewayStream id{++last_caller_};
    caller = callers_.emplace(id, Caller{&gateway, stream.shared_from_this()}).first;
    stream.OnClosed(Stream::kServer, [this, id] {
      callers_.erase(id);
      Post([this, id] {
        if (core_ != nullptr) core_->OnGatewayClosed(id);
      });
    });
  }
  Post([this, id = caller->first, message] {
    core_ != nullptr ? core_->OnGateway(id, message) : CloseGateway(id);
  });
}

void WorkerProcess::SendGateway(worker::GatewayStream stream, const v1::ServeResponse& message) {
  const auto caller = callers_.find(stream);
  if (dying_ || caller == callers_.end()) return;
  caller->second.stream->Send(Stream::kServer, [to = caller->second.gateway, id = id_, message] {
    to->OnWorker(id, message);
  });
}

void WorkerProcess::CloseGateway(worker::GatewayStream stream) {
  const auto caller = callers_.find(stream);
  if (caller != callers_.end()) caller->second.stream->Close(Stream::kServer);
}

void WorkerProcess::Post(Task task, bool urgent) {
  mailbox_.push_back(std::move(task));
  if (urgent) WakeAt(Now());
}

void WorkerProcess::WakeAt(Instant time) {
  if (time >= wake_at_) return;
  wake_at_ = time;
  After(time - Now(), [this, time] {
    if (time != wake_at_) return;
    wake_at_ = Instant::max();
    Step();
  });
}

void WorkerProcess::Step() {
  if (dying_) return;
  if (Now() < busy_until_) return WakeAt(busy_until_);
  if (cluster_.HoldsBack(*this)) return;
  const Duration work_before = work_;
  for (const Task& task : std::exchange(mailbox_, {})) {
    if (is_alive()) task();
    if (is_alive() && core_ != nullptr && core_->exit()) End(*core_->exit());
  }
  if (!is_alive() || core_ == nullptr) return;
  const std::uint64_t ticks = core_->Stats().ticks;
  const Instant next = core_->Advance(Now());
  if (core_->Stats().ticks > ticks) last_tick_ = cluster_.timeline().now();
  busy_until_ = Now() + (work_ - work_before);
  core_->exit() ? End(*core_->exit()) : WakeAt(next);
}

void WorkerProcess::End(worker::Exit exit) {
  // Only a worker that leaves without having joined, or unsaved, has itself to blame.
  const bool was_harmed = harmed || core_ == nullptr || exit.code == kExitFailed;
  exit_ = std::move(exit);
  Kill();
  harmed = was_harmed;
}

}  // namespace tessera::sim
