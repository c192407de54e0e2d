// Containers that come and go, through the orchestrator's core and a real store.

#include "orchestrator/telemetry/geometry_json.h"
#include "tests/unit/leases/core_test.h"

namespace tessera::orchestrator {
namespace {

using ContainersTest = CoreTest;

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
  EXPECT_EQ(State().leases(0).name(), "cell_-3_0_7");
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
    EXPECT_EQ(State().idle_containers(), visit < 2 ? 1 : 0);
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
  EXPECT_EQ(State().leases(1).scope(), "cellar/42");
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
