// Gives a gateway's core arbitrary messages, from a client that is new and from one that is
// playing.
#include <cstdlib>
#include <set>

#include "gateway/sessions/core.h"
#include "tessera/client/bytes.h"
#include "tessera/client/core.h"
#include "tests/fuzz/fuzzers.h"

namespace tessera::fuzz {
namespace {

using gateway::ClientId;

constexpr WorkerId kWorker{1};
constexpr ClientId kPlaying{1};
constexpr ClientId kNew{2};

class StrictPort final : public gateway::Port {
 public:
  absl::StatusOr<gateway::Ticket> CheckTicket(std::string_view ticket,
                                              std::string& /*replacement*/) override {
    return gateway::Ticket{std::string(ticket), ""};
  }
  bool IsClear(ClientId /*client*/) override { return true; }
  void Send(ClientId client, std::string_view message) override {
    if (closed_.contains(client) || message.empty()) std::abort();
  }
  void Close(ClientId client, std::uint16_t code, std::string_view /*text*/) override {
    if (!closed_.insert(client).second || code <= client::kCloseCodeBase) std::abort();
  }
  void Dial(WorkerId /*worker*/, const std::string& /*address*/) override {}
  void HangUp(WorkerId /*worker*/) override {}
  void Send(WorkerId /*worker*/, const v1::ServeRequest& /*message*/) override {}

 private:
  std::set<ClientId> closed_;
};

void Join(gateway::Core& core, Instant now) {
  v1::GuideResponse guide;
  guide.set_tick_hz(60);
  guide.add_workers()->set_worker(Raw(kWorker));
  core.OnGuide(guide, now);
  core.OnWorkerOpened(kWorker, now);
  client::Core client("ines");
  client.OnOpened();
  core.OnClientOpened(kPlaying, now);
  core.OnClient(kPlaying, client.TakeOutgoing().front(), now);

  v1::ServeResponse response;
  response.mutable_schema()->set_region_size(32);
  v1::CommandSchema& command = *response.mutable_schema()->add_commands();
  command.set_per_second(10);
  v1::FieldSchema& field = *command.add_fields();
  field.set_type(Raw(FieldType::kEntity));
  field.set_size(sizeof(EntityId));
  v1::SessionReport& report = *response.mutable_sessions()->add_reports();
  report.set_link(1);
  report.mutable_stay()->mutable_lineage()->set_generation(1);
  core.OnWorker(kWorker, response, now);
  if (core.Stats().playing != 1) std::abort();
}

}  // namespace

void FuzzGateway(std::string_view input) {
  StrictPort port;
  gateway::Core core({}, port);
  Instant now{};
  Join(core, now);
  core.OnClientOpened(kNew, now);
  for (client::ByteReader reader(input); reader.remaining() > 0;) {
    const std::string_view message = reader.String();
    core.OnClient(kPlaying, message, now);
    core.OnClient(kNew, message, now);
    now = core.Advance(now);
  }
}

}  // namespace tessera::fuzz
