// A fixture: the orchestrator's core and a real store, with two workers that the test plays.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <map>

#include "common/config/world_file.h"
#include "common/status.h"
#include "common/vectors.h"
#include "orchestrator/leases/operator_actions.h"
#include "orchestrator/leases/state.h"
#include "orchestrator/store/sql/open.h"
#include "orchestrator/store/store.h"
#include "tests/unit/mesh/batches.h"

namespace tessera::orchestrator {

using namespace std::chrono_literals;
using testing::HasSubstr;

inline constexpr const char* kGrid = R"(
grid = {unbounded = true, cell_size = [100, 100, 100]}
mesh = {idle_seconds = 5}
planner = {max_moves = 0}
)";
inline constexpr const char* kCellar = R"(
container = [{scope = "cellar", id = "hall", center = [0, 0, 0], size = [10, 10, 10]},
             {scope = "cellar", id = "vault", center = [10, 0, 0], size = [10, 10, 10]}]
)";

// What a worker has been told, and its numbers.
struct FakeWorker {
  std::string name;
  Connection connection{};
  std::uint64_t id = 0;
  std::map<ContainerKey, v1::Route> routes;
  std::vector<v1::ContainerEdit> edits;
};

class CoreTest : public testing::Test, private Port {
 protected:
  explicit CoreTest(const std::string& world = std::string(kGrid) + kCellar,
                    std::size_t expected_workers = 1)
      : expected_workers_(expected_workers) {
    Start(world);
    Connect(a_);
    Connect(b_);
    v1::SaveRequest seed;
    seed.set_seeds(true);
    Save(a_, seed);
  }

  // A new orchestrator, on the same store.
  void Start(const std::string& world) {
    const v1::WorldConfig config = ParseWorldFile(world, "world.toml").value();
    tasks_.clear();
    core_ = Core::Create(*this,
                         {.config = config, .expected_workers = expected_workers_, .debug = true},
                         Geometry::Create(config.world().geometry()).value(), now_)
                .value();
    const auto on_change = [this](const v1::LedgerChange& change) {
      tasks_.emplace_back([this, change] { core_->OnLedgerChange(change, now_); });
    };
    store_ = std::make_unique<store::Store>(
        *database_,
        store::StoreOptions{.wall_clock = [] { return WallTime(); }, .on_change = on_change});
    Pass(Core::kAdvancePeriod);
  }

  void Connect(FakeWorker& worker, v1::Protocol protocol = v1::PROTOCOL_3) {
    worker = {.name = worker.name, .connection = Connection{++connections_}, .id = worker.id};
    v1::AttendRequest message;
    message.mutable_hello()->set_name(worker.name);
    message.mutable_hello()->set_worker(worker.id);
    message.mutable_hello()->set_protocol(protocol);
    core_->OnMessage(worker.connection, message, now_);
    Settle();
  }

  // Without time passing.
  void Settle() {
    for (; !tasks_.empty(); tasks_.pop_front()) tasks_.front()();
  }

  void Pass(Duration time) {
    for (const Instant end = now_ + time; now_ < end; Settle()) {
      now_ += Core::kAdvancePeriod;
      core_->Advance(now_);
    }
  }

  void Tell(const FakeWorker& worker, absl::FunctionRef<void(v1::Report&)> fill) {
    v1::AttendRequest message;
    fill(*message.mutable_report());
    core_->OnMessage(worker.connection, message, now_);
    Settle();
  }

  void Want(const FakeWorker& worker, ContainerKey container) {
    Tell(worker, [&](v1::Report& report) {
      v1::Want& want = *report.add_wanted();
      want.set_container(Raw(container));
      want.set_here(true);
    });
  }

  void Unwant(const FakeWorker& worker, ContainerKey container) {
    Tell(worker, [&](v1::Report& report) { report.add_unwanted(Raw(container)); });
  }

  void Activate(FakeWorker& worker, ContainerKey container) {
    Tell(worker, [&](v1::Report& report) { report.add_active(worker.routes[container].epoch()); });
  }

  // It is then active on `a_`, and wanted by nobody.
  void Visit(ContainerKey container) {
    Want(a_, container);
    for (const ContainerKey member : CompanyOf(geometry(), container)) Activate(a_, member);
    Unwant(a_, container);
  }

  void Save(const FakeWorker& worker, v1::SaveRequest save) {
    save.set_worker(worker.id);
    save.set_sequence(ledger().FindWorker(WorkerId{worker.id})->save_sequence() + 1);
    save.set_fences(ledger().world().fences());
    ASSERT_EQ(store_->Save(save, [] {}).status(), absl::OkStatus());
    Settle();
  }

  void Retire(FakeWorker& worker, ContainerKey container, const std::vector<TestEntity>& entities,
              std::uint64_t wake_tick = 0) {
    v1::SaveRequest save;
    v1::ImageUpdate& image = *save.add_images();
    image.set_epoch(worker.routes[container].epoch());
    image.set_whole(true);
    image.set_batch(BatchOf(container, entities).SerializeAsString());
    v1::Retirement& retirement = *save.add_retired();
    retirement.set_epoch(image.epoch());
    retirement.set_wake_tick(wake_tick);
    for (const TestEntity& entity : entities) retirement.add_ids(entity.id);
    Save(worker, save);
  }

  template <typename Response, typename Request>
  absl::StatusOr<Response> Ask(const Request& request) {
    absl::StatusOr<Response> result;
    Act(*core_, request, now_, Reply<Response>([&](auto reply) { result = std::move(reply); }));
    Settle();
    return result;
  }

  absl::Status Add(const std::string& name, double size = 10) {
    v1::AddContainerRequest request;
    request.mutable_box()->set_id(name);
    Assign(Vec3{size, size, size}, *request.mutable_box()->mutable_size());
    return Ask<v1::AddContainerResponse>(request).status();
  }

  absl::Status Remove(const std::string& name) {
    v1::RemoveContainerRequest request;
    request.set_container(name);
    return Ask<v1::RemoveContainerResponse>(request).status();
  }

  absl::Status MoveToB(const std::string& container) {
    v1::MoveRequest request;
    request.set_container(container);
    request.set_worker(b_.name);
    return Ask<v1::MoveResponse>(request).status();
  }

  void Hold(const std::string& container) {
    v1::HoldRequest request;
    request.set_container(container);
    request.set_seconds(600);
    ASSERT_EQ(Ask<v1::HoldResponse>(request).status(), absl::OkStatus());
  }

  void Pin(const std::string& container, const FakeWorker& worker) {
    v1::PinRequest request;
    request.set_container(container);
    request.set_worker(worker.name);
    ASSERT_EQ(Ask<v1::PinResponse>(request).status(), absl::OkStatus());
  }

  // A telemetry document with these keys.
  void Post(const FakeWorker& worker, const std::string& keys) {
    const std::string text = R"({"worker":")" + worker.name + "\"," + keys + "}";
    ASSERT_EQ(core_->AcceptTelemetry(telemetry::ParseDocument(text), now_).status(),
              absl::OkStatus());
  }

  v1::GetStateResponse State() const { return DescribeState(*core_, now_); }

  void Commit(Commands commands) {
    core_->Commit(std::move(commands),
                  [](const absl::Status& status) { EXPECT_TRUE(status.ok()); });
    Settle();
  }

  void Crash(const FakeWorker& worker) { Commit({store::command::Fence{WorkerId{worker.id}}}); }

  const Geometry& geometry() const { return core_->geometry(); }
  const store::Ledger& ledger() const { return core_->mesh().ledger(); }
  ContainerKey Key(const std::string& name) const { return geometry().Find(name).value(); }
  bool IsOwned(ContainerKey container) const { return !ledger().TenureOf(container).vacant(); }
  FakeWorker& OwnerOf(ContainerKey container) {
    return ledger().TenureOf(container).current().worker() == a_.id ? a_ : b_;
  }

  const std::unique_ptr<store::Database> database_ = store::OpenWriter(":memory:").value();
  Instant now_ = Instant() + 1h;
  std::unique_ptr<Core> core_;
  std::unique_ptr<store::Store> store_;
  FakeWorker a_{.name = "a"};
  FakeWorker b_{.name = "b"};

 private:
  void RequestAdvance() override {
    tasks_.emplace_back([this] { core_->Advance(now_); });
  }

  void Send(Connection connection, const v1::AttendResponse& message) override {
    FakeWorker& worker = connection == a_.connection ? a_ : b_;
    if (message.has_welcome()) worker.id = message.welcome().worker();
    for (const v1::ContainerEdit& edit : message.update().containers())
      worker.edits.push_back(edit);
    for (const v1::Route& route : message.update().routes()) {
      worker.routes[ContainerKey{route.container()}] = route;
    }
  }

  void Apply(Commands commands) override {
    const absl::Status status = store_->Apply(commands);
    tasks_.emplace_back([this, status] { core_->OnApplied(status, now_); });
  }

  void Close(Connection /*connection*/) override {}
  void Probe(WorkerId /*worker*/, const std::string& /*address*/) override {}

  const std::size_t expected_workers_;
  std::deque<std::function<void()>> tasks_;
  std::uint64_t connections_ = 0;
};

}  // namespace tessera::orchestrator
