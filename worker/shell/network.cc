#include "worker/shell/network.h"

#include <google/protobuf/util/field_mask_util.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "common/log.h"
#include "common/process/clock.h"
#include "common/process/exit_code.h"
#include "common/rpc/limits.h"
#include "common/status.h"

namespace tessera::worker {
namespace {

constexpr std::size_t kSavePartBytes = std::size_t{1} << 20;
// A link sends its parcels again, so past this a message is better dropped than queued.
constexpr std::size_t kMaxQueuedSeamBytes = std::size_t{16} << 20;
constexpr std::size_t kMaxWaitingMessages = 8;
constexpr Duration kFencedGrace = std::chrono::seconds(2);

const google::protobuf::FieldMask& AllButImages() {
  static const auto* const mask = [] {
    using google::protobuf::util::FieldMaskUtil;
    google::protobuf::FieldMask images;
    FieldMaskUtil::FromString("images,seed", &images);
    auto* rest = new google::protobuf::FieldMask();
    FieldMaskUtil::Subtract<v1::SaveRequest>(
        FieldMaskUtil::GetFieldMaskForAllFields<v1::SaveRequest>(), images, rest);
    return rest;
  }();
  return *mask;
}

void SendInParts(const v1::SaveRequest& save, const rpc::Stream<v1::PersistRequest>& stream) {
  v1::PersistRequest message;
  v1::SaveRequest& part = *message.mutable_save_part();
  std::size_t bytes = 0;
  const auto add = [&](const auto& image, auto* added) {
    *added = image;
    bytes += image.batch().size();
    if (bytes < kSavePartBytes) return;
    part.set_partial(true);
    stream.Send(message);
    part.Clear();
    bytes = 0;
  };
  for (const v1::ImageUpdate& image : save.images()) add(image, part.add_images());
  for (const v1::SeedImage& image : save.seed()) add(image, part.add_seed());
  google::protobuf::util::FieldMaskUtil::MergeMessageTo(save, AllButImages(), {}, &part);
  stream.Send(message);
}

}  // namespace

// Holds the first messages until the stream is open, so that a first handover is not late.
class Network::PeerStream {
 public:
  PeerStream(const std::string& address, const std::string& token)
      : client_({.addresses = {address},
                 .token = token,
                 .on_open = [this](const rpc::Stream<v1::CrossRequest>& stream) { Use(stream); },
                 .on_message = [](const v1::CrossResponse&) {},
                 .on_closed = [this](const absl::Status&) { Use(std::nullopt); }}) {}

  void Send(const v1::CrossRequest& message) {
    const std::lock_guard lock(mutex_);
    if (!stream_) {
      if (waiting_.size() < kMaxWaitingMessages) waiting_.push_back(message);
    } else if (stream_->queued_bytes() < kMaxQueuedSeamBytes) {
      stream_->Send(message);
    }
  }

 private:
  void Use(std::optional<rpc::Stream<v1::CrossRequest>> stream) {
    const std::lock_guard lock(mutex_);
    stream_ = std::move(stream);
    for (const v1::CrossRequest& message : std::exchange(waiting_, {})) {
      if (stream_) stream_->Send(message);
    }
  }

  std::mutex mutex_;
  std::optional<rpc::Stream<v1::CrossRequest>> stream_;
  std::vector<v1::CrossRequest> waiting_;
  SeamClient client_;
};

Network::Network(Arguments arguments, Mailbox& mailbox, const Vitals& vitals)
    : arguments_(std::move(arguments)), mailbox_(mailbox), vitals_(vitals) {}

Network::~Network() {
  telemetry_loop_.Stop();
  control_loop_.Stop();
  save_loop_.Stop();
}

absl::Status Network::Start(v1::Hello hello) {
  const auto accept = [this](const rpc::Stream<v1::CrossResponse>&) {
    return rpc::StreamHandlers<v1::CrossRequest>{.on_message =
                                                     [this](v1::CrossRequest sent) {
                                                       // What has to be passed on can then still be
                                                       // in time for the next tick.
                                                       const bool urgent = !sent.parcels().empty();
                                                       mailbox_.Offer(std::move(sent), urgent);
                                                     },
                                                 .on_closed = [](const absl::Status&) {}};
  };
  TESSERA_ASSIGN_OR_RETURN(
      seam_server_,
      rpc::Server::Start({.address = arguments_.listen,
                          .token = arguments_.mesh.token,
                          .streams = {rpc::ServeStream<v1::CrossRequest, v1::CrossResponse>(accept),
                                      gateways_.Route()}}));
  hello.set_seam_address(seam_server_->address());
  hello.set_capacity(arguments_.capacity);
  attendance_ = std::make_unique<Attendance>(
      std::move(hello), arguments_.mesh.orchestrators.size() > 1, vitals_, Now());
  control_loop_.Call([this] { DialControl(arguments_.mesh.orchestrators); });
  control_loop_.Every(Attendance::kAdvancePeriod, [this] { KeepAttending(); });
  return absl::OkStatus();
}

void Network::DialControl(std::vector<std::string> addresses) {
  const auto on_lost = [this](const absl::Status& status) {
    control_loop_.Post([this, status] { OnControlLost(status); });
  };
  control_.reset();
  control_ = std::make_unique<ControlClient>(ControlClient::Options{
      .addresses = std::move(addresses),
      .token = arguments_.mesh.token,
      .on_open =
          [this](const rpc::Stream<v1::AttendRequest>& stream) {
            control_loop_.Post([this, stream] { stream.Send(attendance_->Greet(Now())); });
          },
      .on_message =
          [this](v1::AttendResponse message) {
            control_loop_.Post(
                [this, message = std::move(message)]() mutable { OnControl(std::move(message)); });
          },
      .on_closed = on_lost,
      .on_unreachable = on_lost});
}

void Network::OnControl(v1::AttendResponse message) {
  attendance_->OnMessage(message, Now());
  if (message.has_welcome()) {
    lost_ = false;
    const std::string address = control_->address();
    log::Info("attached to the orchestrator", {{"address", address}});
    save_loop_.Post([this, address] { DialSaves(address); });
  }
  if (message.goodbye().farewell() == v1::FAREWELL_FENCED) {
    give_up_on_game_at_ = std::min(give_up_on_game_at_, Now() + kFencedGrace);
  }
  if (message.has_pulse() || message.has_telemetry()) {
    mailbox_.Offer(std::move(message));
  } else {
    mailbox_.Post(std::move(message));
  }
}

void Network::OnControlLost(const absl::Status& status) {
  if (absl::IsUnauthenticated(status) && !attendance_->has_joined()) {
    mailbox_.Post(Exit{kExitBadUsage, "the orchestrator refused the token"});
  } else if (!status.ok() && !mailbox_.closed() && !std::exchange(lost_, true)) {
    log::Warning("no stream to the orchestrator; trying again", {{"cause", status}});
  }
}

void Network::KeepAttending() {
  if (lost_) {
    if (auto moved = arguments_.mesh.NewAddress(control_->address())) DialControl({*moved});
  }
  // A hung game would keep a fenced process, and its place with the supervisor, for ever.
  if (Now() > give_up_on_game_at_ && !mailbox_.closed()) {
    log::Error("ending at once: the worker was fenced, and its game has not returned");
    _exit(kExitFenced);
  }
  const Attendance::Action action = attendance_->Advance(Now());
  if (action.send) control_->Send(*action.send);
  if (action.reset) control_->Reset();
}

void Network::DialSaves(const std::string& address) {
  const auto on_open = [this](const rpc::Stream<v1::PersistRequest>& stream) {
    save_loop_.Post([this, stream] {
      save_stream_ = stream;
      mailbox_.Post(SaveStreamOpened());
    });
  };
  saves_.reset();
  saves_ = std::make_unique<SaveClient>(SaveClient::Options{
      .addresses = {address},
      .token = arguments_.mesh.token,
      .on_open = on_open,
      .on_message = [this](v1::PersistResponse response) { mailbox_.Post(std::move(response)); },
      .on_closed = [](const absl::Status&) {},
      .max_queued_bytes = rpc::kMaxSaveBytes});
}

void Network::SendControl(const v1::AttendRequest& message) {
  control_loop_.Post([this, message] { control_->Send(message); });
}

void Network::SendTelemetry(const std::function<std::string()>& write) {
  telemetry_loop_.Post([this, write] { Port::SendTelemetry(write); });
}

void Network::SendSeam(const std::string& address, const v1::CrossRequest& message) {
  std::unique_ptr<PeerStream>& peer = peers_[WorkerId{message.to_worker()}];
  if (peer == nullptr) peer = std::make_unique<PeerStream>(address, arguments_.mesh.token);
  peer->Send(message);
}

void Network::HangUp(WorkerId peer) { peers_.erase(peer); }

void Network::SendGateway(GatewayStream stream, const v1::ServeResponse& message) {
  gateways_.Send(stream, message);
}

void Network::CloseGateway(GatewayStream stream) { gateways_.Close(stream); }

void Network::Save(std::shared_ptr<const v1::SaveRequest> save) {
  save_loop_.Post([this, save = std::move(save)] { SendInParts(*save, save_stream_); });
}

void Network::RedialStore() {
  save_loop_.Post([this] { saves_->Reset(); });
}

void Network::Load(const v1::LoadRequest& load) {
  v1::PersistRequest message;
  *message.mutable_load() = load;
  save_loop_.Post([this, message = std::move(message)] { save_stream_.Send(message); });
}

}  // namespace tessera::worker
