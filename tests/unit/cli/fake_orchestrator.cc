#include "tests/unit/cli/fake_orchestrator.h"

#include <google/protobuf/text_format.h>

#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "common/rpc/server.h"
#include "common/rpc/status.h"
#include "tessera/v1/admin.grpc.pb.h"
#include "tessera/v1/events.grpc.pb.h"
#include "tests/e2e/harness/must.h"

namespace tessera::cli {
namespace {

template <typename T>
T Next(std::deque<T>& answers) {
  T answer = answers.front();
  if (answers.size() > 1) answers.pop_front();
  return answer;
}

absl::Status Parse(const std::string& text, google::protobuf::Message* message) {
  if (google::protobuf::TextFormat::ParseFromString(text, message)) return absl::OkStatus();
  return absl::InternalError("the test's script is malformed: " + text);
}

class Services final : public v1::AdminService::Service, public v1::EventService::Service {
 public:
  explicit Services(FakeOrchestrator::Script script) : script_(std::move(script)) {}

  std::vector<std::string> calls() {
    const std::lock_guard lock(mutex_);
    return calls_;
  }

  std::string stated_name() {
    const std::lock_guard lock(mutex_);
    return stated_name_;
  }

  grpc::Status GetState(grpc::ServerContext* context, const v1::GetStateRequest* /*request*/,
                        v1::GetStateResponse* response) override {
    return Answer(*context, "GetState", [&] { return Parse(Next(script_.states), response); });
  }

  grpc::Status Hold(grpc::ServerContext* context, const v1::HoldRequest* request,
                    v1::HoldResponse* response) override {
    response->mutable_hold()->set_container(request->container());
    response->mutable_hold()->set_seconds(request->seconds());
    return Answer(*context, absl::StrCat("Hold ", request->container(), " ", request->seconds()),
                  [&] { return script_.refusal; });
  }

  grpc::Status AddContainer(grpc::ServerContext* context, const v1::AddContainerRequest* request,
                            v1::AddContainerResponse* response) override {
    response->mutable_container()->set_id("rt_7");
    *response->mutable_container()->mutable_box() = request->box();
    return Answer(*context, "AddContainer", absl::OkStatus);
  }

  grpc::Status Move(grpc::ServerContext* context, const v1::MoveRequest* /*request*/,
                    v1::MoveResponse* response) override {
    return Answer(*context, "Move", [&] { return Parse(script_.move, response); });
  }

  grpc::Status Drain(grpc::ServerContext* context, const v1::DrainRequest* /*request*/,
                     v1::DrainResponse* response) override {
    return Answer(*context, "Drain", [&] { return Parse("incarnation: 1", response); });
  }

  grpc::Status Stop(grpc::ServerContext* context, const v1::StopRequest* /*request*/,
                    v1::StopResponse* /*response*/) override {
    return Answer(*context, "Stop", [&] { return Next(script_.stops); });
  }

  grpc::Status TakeCensus(grpc::ServerContext* context, const v1::TakeCensusRequest* /*request*/,
                          v1::TakeCensusResponse* response) override {
    return Answer(*context, "TakeCensus", [&] {
      return script_.refusal.ok() ? Parse(script_.census, response) : script_.refusal;
    });
  }

  grpc::Status ExportSave(grpc::ServerContext* context, const v1::ExportSaveRequest* /*request*/,
                          grpc::ServerWriter<v1::ExportSaveResponse>* writer) override {
    return Answer(*context, "ExportSave", [&] {
      v1::ExportSaveResponse part;
      part.set_lines(Next(script_.exports));
      writer->Write(part);
      return script_.export_end;
    });
  }

  grpc::Status ReadEvents(grpc::ServerContext* context, const v1::ReadEventsRequest* request,
                          grpc::ServerWriter<v1::ReadEventsResponse>* writer) override {
    return Answer(*context, "ReadEvents", [&] {
      if (request->after() >= script_.events.size()) return absl::OutOfRangeError("no such cursor");
      v1::ReadEventsResponse event;
      event.set_cursor(request->after() + 1);
      event.set_envelope(script_.events[request->after()]);
      writer->Write(event);
      const bool last = event.cursor() == script_.events.size();
      return last ? absl::OkStatus() : absl::UnavailableError("restarting");
    });
  }

 private:
  grpc::Status Answer(const grpc::ServerContext& context, const std::string& call,
                      absl::FunctionRef<absl::Status()> answer) {
    const absl::Status allowed = rpc::CheckToken(context, FakeOrchestrator::kToken);
    if (!allowed.ok()) return rpc::ToGrpc(allowed);
    const std::lock_guard lock(mutex_);
    calls_.push_back(call);
    stated_name_ = rpc::HeaderOf(context, "tessera-operator");
    return rpc::ToGrpc(script_.leading ? answer() : absl::UnavailableError("standing by"));
  }

  std::mutex mutex_;
  FakeOrchestrator::Script script_;
  std::vector<std::string> calls_;
  std::string stated_name_;
};

}  // namespace

struct FakeOrchestrator::Parts {
  explicit Parts(Script script) : services(std::move(script)) {}

  Services services;
  std::unique_ptr<rpc::Server> server = e2e::Must(
      rpc::Server::Start({.address = "127.0.0.1:0",
                          .token = kToken,
                          .services = {static_cast<v1::AdminService::Service*>(&services),
                                       static_cast<v1::EventService::Service*>(&services)}}));
};

FakeOrchestrator::FakeOrchestrator(Script script)
    : parts_(std::make_unique<Parts>(std::move(script))) {}

FakeOrchestrator::~FakeOrchestrator() = default;

const std::string& FakeOrchestrator::address() const { return parts_->server->address(); }

std::string FakeOrchestrator::stated_name() const { return parts_->services.stated_name(); }

std::vector<std::string> FakeOrchestrator::calls() const { return parts_->services.calls(); }

}  // namespace tessera::cli
