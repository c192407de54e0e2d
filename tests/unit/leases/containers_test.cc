// Containers that come and go, through the orchestrator's core and a real store.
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
#include "orchestrator/telemetry/geometry_json.h"
#include "tests/unit/mesh/batches.h"

namespace tessera::orchestrator {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr const char* kGrid = R"(
grid = {unbounded = true, cell_size = [100, 100, 100]}
mesh = {idle_seconds = 5}
planner = {max_moves = 0}
)";
constexpr const char* kCellar = R"(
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

class ContainersTest : public testing::Test, private Port {
 protected:
  ContainersTest() {
    Start(std::string(kGrid) + kCellar);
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
    core_ = Core::Create(*this, {.config = config, .debug = true},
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

  std::deque<std::function<void()>> tasks_;
  std::uint64_t connections_ = 0;
};

TEST_F(ContainersTest, AWorkerOfAnOlderBuildIsNotLetIn) {
  FakeWorker old{.name = "old"};
  Connect(old, v1::PROTOCOL_UNSPECIFIED);
  Pass(1s);
  EXPECT_EQ(ledger().FindLiving("old"), nullptr);
}

TEST_F(ContainersTest, AWorldWithNoAuthoredContainerRunsAndIsCountedWhileCellsLoad) {
  EXPECT_EQ(core_->Phase(), "running");
  Want(a_, Key("cell_0_0_0"));
  EXPECT_TRUE(core_->scheduler().IsAllSimulated());
}

TEST_F(ContainersTest, AWantedCellIsGrantedAtOnceAndItsRouteFollowsTheReports) {
  const ContainerKey cell = Key("cell_-3_0_7");
  const std::uint32_t version = ledger().world().geometry_version();
  Want(b_, cell);
  EXPECT_EQ(b_.routes[cell].worker(), b_.id);
  EXPECT_GT(ledger().world().geometry_version(), version);
  EXPECT_FALSE(b_.routes[cell].prepared());
  Tell(b_, [&](v1::Report& report) { report.add_prepared(b_.routes[cell].epoch()); });
  EXPECT_TRUE(b_.routes[cell].prepared());
  Activate(b_, cell);
  EXPECT_TRUE(b_.routes[cell].active());
  EXPECT_FALSE(b_.routes[cell].prepared());
  EXPECT_EQ(DescribeState(*core_, now_).leases(0).name(), "cell_-3_0_7");
}

TEST_F(ContainersTest, InALargeFleetTooAWantedCellGoesToItsWorkerAtOnce) {
  Tell(a_, [&](v1::Report& report) {
    for (int x = 0; x < 2100; ++x) {
      report.add_wanted()->set_container(Raw(geometry().HomeOf({x * 100.0, 0, 0})));
    }
  });
  Want(b_, Key("cellar/1/hall"));
  EXPECT_EQ(ledger().leases().size(), 2102);
  EXPECT_EQ(b_.routes[Key("cellar/1/vault")].worker(), b_.id);
}

TEST_F(ContainersTest, AnUnwantedCellRetiresAfterTheIdleTimeUnlessWantedAgain) {
  const ContainerKey cell = Key("cell_0_0_0");
  Want(a_, cell);
  Unwant(a_, cell);
  Pass(6s);
  Activate(a_, cell);
  Pass(4900ms);
  EXPECT_FALSE(a_.routes[cell].retire());
  Pass(200ms);
  EXPECT_TRUE(a_.routes[cell].retire());
  Want(b_, cell);
  EXPECT_FALSE(a_.routes[cell].retire());

  // The retirement was on its way already.
  Retire(a_, cell, {{.id = 7}});
  EXPECT_EQ(b_.routes[cell].worker(), b_.id);
}

TEST_F(ContainersTest, WantsEndWithTheirStream) {
  const ContainerKey cell = Key("cell_0_0_0");
  Visit(cell);
  Want(b_, cell);
  Pass(6s);
  EXPECT_FALSE(a_.routes[cell].retire());
  core_->OnClosed(b_.connection);
  Pass(5200ms);
  EXPECT_TRUE(a_.routes[cell].retire());
  Want(a_, cell);
  Connect(a_);
  EXPECT_EQ(core_->demand().wants(), 0);
}

TEST_F(ContainersTest, ARetiredCellLeavesNothingBehindAndIsNotQuarantined) {
  const ContainerKey cell = Key("cell_0_0_0");
  for (int visit = 0; visit < 3; ++visit) {
    Tell(b_, [&](v1::Report& report) { report.add_watch(Raw(cell)); });
    Visit(cell);
    Retire(a_, cell, std::vector<TestEntity>(visit < 2 ? 1 : 0, {.id = 7}));
    EXPECT_EQ(DescribeState(*core_, now_).idle_containers(), visit < 2 ? 1 : 0);
    EXPECT_EQ(b_.routes[cell].worker(), 0);
    Tell(b_, [&](v1::Report& report) { report.add_unwatch(Raw(cell)); });
    Pass(2s);
    EXPECT_FALSE(IsOwned(cell));
  }
  EXPECT_TRUE(ledger().leases().empty());
  EXPECT_TRUE(ledger().world().quarantined().empty());
  EXPECT_TRUE(core_->demand().live().empty());
  EXPECT_EQ(core_->mesh().briefing().watched_containers(), 0);
}

TEST_F(ContainersTest, AnInstanceComesAndGoesWholeAndAHoldKeepsIt) {
  const ContainerKey hall = Key("cellar/42/hall");
  const ContainerKey vault = Key("cellar/42/vault");
  Visit(hall);
  EXPECT_TRUE(a_.routes[vault].active());
  EXPECT_EQ(DescribeState(*core_, now_).leases(1).scope(), "cellar/42");
  EXPECT_THAT(telemetry::GeometryJson(geometry(), "", std::vector{hall, vault}),
              HasSubstr(R"("index":1,"runtime":true,"name":"vault","scope":"cellar/42")"));
  v1::HoldRequest hold;
  hold.set_container("cellar/42/vault");
  hold.set_seconds(8);
  ASSERT_TRUE(Ask<v1::HoldResponse>(hold).ok());
  Pass(7s);
  EXPECT_FALSE(a_.routes[hall].retire());
  Pass(2s);
  EXPECT_TRUE(a_.routes[hall].retire() && a_.routes[vault].retire());
}

TEST_F(ContainersTest, AnIdleContainerIsGrantedASecondBeforeItsSleeperWakes) {
  const ContainerKey cell = Key("cell_0_0_0");
  Visit(cell);
  Retire(a_, cell, {{.id = 7}}, Raw(core_->clock().TickAt(now_ + 3s)));
  Pass(1900ms);
  EXPECT_FALSE(IsOwned(cell));
  Pass(200ms);
  EXPECT_TRUE(IsOwned(cell));
}

TEST_F(ContainersTest, AMoveDefersRetiringButALateRetirementEndsTheMove) {
  const ContainerKey cell = Key("cell_0_0_0");
  Visit(cell);
  Pass(6s);
  ASSERT_TRUE(MoveToB("cell_0_0_0").ok());
  EXPECT_FALSE(a_.routes[cell].retire());
  Tell(b_, [&](v1::Report& report) { report.add_prepared(b_.routes[cell].next_epoch()); });
  ASSERT_TRUE(a_.routes[cell].transfer());
  Retire(a_, cell, {{.id = 7}});
  EXPECT_EQ(b_.routes[cell].next_worker(), 0);
  EXPECT_TRUE(core_->mesh().moves().in_progress().empty());
  EXPECT_EQ(ledger().leases().size(), 1);
}

TEST_F(ContainersTest, ACrashedWorkersCellIsGrantedThoughUnwanted) {
  const ContainerKey cell = Key("cell_0_0_0");
  Visit(cell);
  Crash(a_);
  EXPECT_FALSE(core_->scheduler().IsAllSimulated());
  Save(b_, {});
  EXPECT_EQ(b_.routes[cell].worker(), b_.id);
  EXPECT_FALSE(core_->scheduler().IsAllSimulated());
  Activate(b_, cell);
  EXPECT_TRUE(core_->scheduler().IsAllSimulated());
}

TEST_F(ContainersTest, ACellThatOneSaveRetiresAndWakesIsNotQuarantined) {
  const ContainerKey cell = Key("cell_0_0_0");
  Want(a_, cell);
  for (int round = 0; round < 3; ++round) {
    ASSERT_TRUE(IsOwned(cell));
    v1::SaveRequest save;
    save.add_retired()->set_epoch(OwnerOf(cell).routes[cell].epoch());
    save.mutable_retired(0)->add_ids(7);
    save.add_missing(7);
    Save(OwnerOf(cell), save);
    Pass(1s);
  }
  EXPECT_TRUE(ledger().world().quarantined().empty());
}

TEST_F(ContainersTest, AQuarantinedCellIsNotGrantedUntilReleased) {
  const ContainerKey cell = Key("cell_0_0_0");
  Want(a_, cell);
  for (int strike = 0; strike < 2; ++strike) {
    v1::SaveRequest save;
    save.add_declined(a_.routes[cell].epoch());
    Save(a_, save);
  }
  Pass(2s);
  EXPECT_FALSE(IsOwned(cell));
  v1::ReleaseRequest release;
  release.set_container("cell_0_0_0");
  ASSERT_TRUE(Ask<v1::ReleaseResponse>(release).ok());
  EXPECT_TRUE(IsOwned(cell));
}

TEST_F(ContainersTest, ARuntimeContainerReachesEveryWorkerAndOutlastsTheOrchestrator) {
  ASSERT_TRUE(Add("camp").ok());
  EXPECT_TRUE(IsOwned(Key("camp")));
  EXPECT_EQ(a_.edits.size(), 1);
  EXPECT_EQ(b_.edits.size(), 1);
  EXPECT_THAT(MessageOf(Add("cell_0_0_0")), HasSubstr("the world file has a container"));
  EXPECT_THAT(MessageOf(Add("realm", 1e6)), HasSubstr("spans at most 4096"));
  EXPECT_TRUE(absl::IsNotFound(Remove("tent")));

  Start(std::string(kGrid) + kCellar);
  Connect(a_);
  ASSERT_EQ(a_.edits.size(), 1);
  EXPECT_EQ(a_.edits[0].box().id(), "camp");
  EXPECT_EQ(Ask<v1::ListContainersResponse>(v1::ListContainersRequest())->containers(0).id(),
            geometry().IdOf(Key("camp")));
}

TEST_F(ContainersTest, ARemovedContainerTakesItsPinWithIt) {
  for (const char* name : {"camp", "tent"}) {
    ASSERT_TRUE(Add(name).ok());
    v1::PinRequest pin;
    pin.set_container(name);
    pin.set_worker(OwnerOf(Key(name)).name);
    ASSERT_TRUE(Ask<v1::PinResponse>(pin).ok());
  }
  ASSERT_TRUE(Remove("camp").ok());
  const auto pins = core_->steering().Pins();
  ASSERT_EQ(pins.size(), 1);
  EXPECT_EQ(pins[0].container, geometry().IdOf(Key("tent")));
}

TEST_F(ContainersTest, ARemovedContainerIsEmptiedEvenAfterACrash) {
  ASSERT_TRUE(Add("camp").ok());
  const ContainerKey camp = Key("camp");
  FakeWorker& owner = OwnerOf(camp);
  FakeWorker& heir = &owner == &a_ ? b_ : a_;
  ASSERT_TRUE(Remove(geometry().IdOf(camp)).ok());
  EXPECT_TRUE(heir.edits.back().remove());
  EXPECT_TRUE(owner.routes[camp].retire());
  Crash(owner);
  Save(heir, {});
  EXPECT_EQ(heir.routes[camp].worker(), heir.id);
  EXPECT_TRUE(heir.routes[camp].retire());
  Retire(heir, camp, {});
  EXPECT_TRUE(ledger().leases().empty());
  EXPECT_TRUE(core_->demand().live().empty());
}

TEST_F(ContainersTest, AContainerThatIsAddedAgainStopsRetiring) {
  ASSERT_TRUE(Add("camp").ok());
  const ContainerKey camp = Key("camp");
  ASSERT_TRUE(Remove("camp").ok());
  ASSERT_TRUE(Add("camp").ok());
  EXPECT_FALSE(OwnerOf(camp).routes[camp].retire());
  Retire(OwnerOf(camp), camp, {});
  EXPECT_TRUE(IsOwned(camp));
}

TEST_F(ContainersTest, ANewOrchestratorStartsTheIdleTimeAgain) {
  const ContainerKey cell = Key("cell_0_0_0");
  Visit(cell);
  Pass(4s);
  Start(std::string(kGrid) + kCellar);
  Connect(a_);
  Activate(a_, cell);
  Pass(4s);
  EXPECT_FALSE(a_.routes[cell].retire());
  Pass(1200ms);
  EXPECT_TRUE(a_.routes[cell].retire());
}

TEST_F(ContainersTest, RefusesAWorldFileWithoutTheScopeOfSavedEntities) {
  const ContainerKey hall = Key("cellar/42/hall");
  Visit(hall);
  Retire(a_, hall, {{.id = 7}});
  Crash(a_);
  Crash(b_);
  Start(kGrid);
  EXPECT_THAT(MessageOf(core_->refusal()), HasSubstr("no scope \"cellar\""));
  Start(std::string(kGrid) + kCellar);
  EXPECT_TRUE(core_->IsAdopted());
  EXPECT_TRUE(ledger().TenureOf(hall).lease->idle());
}

}  // namespace
}  // namespace tessera::orchestrator
