// The store's rules for leases, saves and recovery, on each engine.
#include "orchestrator/store/store.h"

#include <map>
#include <set>
#include <vector>

#include "common/config/world_file.h"
#include "common/vectors.h"
#include "orchestrator/store/events/event_log.h"
#include "orchestrator/store/export.h"
#include "orchestrator/store/resting.h"
#include "orchestrator/store/saved_entities.h"
#include "tessera/v1/traits.pb.h"
#include "tests/unit/mesh/batches.h"
#include "tests/unit/sql/store_fixture.h"

namespace tessera::store {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr ContainerKey kWest{0};
constexpr ContainerKey kMiddle{1};
constexpr ContainerKey kEast{2};

command::Adopt AdoptionOf(const std::vector<std::string>& overrides = {}) {
  const char* world = "[grid]\ncell_size = [10, 10, 10]\ncells = [3, 1, 1]\n";
  return {std::make_shared<v1::WorldSpec>(Must(ParseWorldFile(world, "test", overrides)).world())};
}

// Three workers with a container each. Entity 1 is seeded in the west, which belongs to `a_`.
class StoreTest : public StoreFixture {
 protected:
  StoreTest() {
    Reopen();
    Apply({AdoptionOf()});
    a_ = Register("a");
    b_ = Register("b");
    c_ = Register("c");
    Commit(SeedOf(a_, {{.id = 1, .x = 5}}));
    Apply({command::Grant{kWest, a_}, command::Grant{kMiddle, b_}, command::Grant{kEast, c_}});
  }

  void Reopen() {
    store_ = std::make_unique<Store>(
        *writer_, StoreOptions{.event_interval = std::chrono::minutes(15),
                               .step_bytes = 1,
                               .wall_clock = [] { return std::chrono::system_clock::now(); },
                               .on_change = [this](const auto& change) { ledger_.Apply(change); }});
  }

  void Apply(const std::vector<Command>& commands) { ASSERT_THAT(store_->Apply(commands), IsOk()); }

  WorkerId Register(const std::string& name) {
    v1::WorkerRecord worker;
    worker.set_name(name);
    Apply({command::Register{worker}});
    return WorkerId{ledger_.FindLiving(name)->id()};
  }

  Epoch EpochOf(ContainerKey container) {
    return Epoch{ledger_.TenureOf(container).current().epoch()};
  }

  v1::SaveRequest NextSave(WorkerId worker) {
    v1::SaveRequest save;
    save.set_worker(Raw(worker));
    save.set_sequence(ledger_.FindWorker(worker)->save_sequence() + 1);
    save.set_fences(ledger_.world().fences());
    return save;
  }

  v1::SaveRequest SeedOf(WorkerId worker, const std::vector<TestEntity>& entities) {
    v1::SaveRequest save = NextSave(worker);
    save.set_seeds(true);
    v1::SeedImage& image = *save.add_seed();
    image.set_entities(entities.size());
    image.set_batch(BatchOf(kWest, entities).SerializeAsString());
    return save;
  }

  // By the container's owner, with these entities in it.
  v1::SaveRequest ImageOf(ContainerKey container, const std::vector<TestEntity>& entities) {
    v1::SaveRequest save = NextSave(WorkerId{ledger_.TenureOf(container).current().worker()});
    v1::ImageUpdate& image = *save.add_images();
    image.set_epoch(Raw(EpochOf(container)));
    image.set_whole(true);
    image.set_batch(BatchOf(container, entities).SerializeAsString());
    save.set_entities_written(entities.size());
    return save;
  }

  // Entity 1 has left the west for the middle.
  v1::SaveRequest DepartureToB() {
    v1::SaveRequest save = ImageOf(kWest, {});
    *save.mutable_journal()->add_departures() =
        DepartureOf(a_, b_, BatchOf(kMiddle, {{.id = 1, .hops = 1}}));
    return save;
  }

  // Entity 1 has arrived, and is there still unless it was despawned.
  v1::SaveRequest ArrivalIn(ContainerKey container, Hops hops, bool despawned = false) {
    v1::SaveRequest save = ImageOf(container, std::vector(despawned ? 0 : 1, TestEntity{1, hops}));
    save.mutable_journal()->add_arrived_ids(1);
    save.mutable_journal()->add_arrived_hops(hops);
    return save;
  }

  absl::StatusOr<v1::SaveResponse> Try(const v1::SaveRequest& save) {
    return store_->Save(save, [] {});
  }
  v1::SaveResponse Commit(const v1::SaveRequest& save) { return Must(Try(save)); }

  void Crash(const std::vector<WorkerId>& workers) {
    for (const WorkerId worker : workers) Apply({command::Fence{worker}});
    for (const WorkerId worker : {a_, b_, c_}) {
      if (ledger_.IsLiving(worker)) Commit(NextSave(worker));
    }
    Apply({command::Recover{}});
  }

  std::multimap<std::uint64_t, ContainerKey> Saved() {
    std::multimap<std::uint64_t, ContainerKey> saved;
    const auto note = [&](ContainerKey container, const v1::EntityBlock& block, std::size_t row) {
      saved.emplace(Raw(IdAt(block, row)), container);
      return absl::OkStatus();
    };
    EXPECT_THAT(writer_->Read([&] { return VisitSavedEntities(*writer_, note); }), IsOk());
    return saved;
  }

  std::size_t EventCount() { return Must(ReadEvents(*writer_, std::nullopt, 100)).size(); }

  Ledger ledger_;
  std::unique_ptr<Store> store_;
  WorkerId a_{};
  WorkerId b_{};
  WorkerId c_{};
};

TEST_P(StoreTest, SeedsOnce) {
  Commit(SeedOf(b_, {{.id = 2}}));
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, kWest)));
  EXPECT_EQ(ledger_.world().period().entities_written(), 1);
}

TEST_P(StoreTest, GrantsAContainerToOneWorkerAndAgainOnlyUnderAHigherEpoch) {
  const Epoch first = EpochOf(kWest);
  Apply({command::Grant{kWest, b_}});
  EXPECT_EQ(EpochOf(kWest), first);
  Crash({a_});
  Reopen();
  Apply({command::Grant{kWest, b_}});
  EXPECT_GT(EpochOf(kWest), first);

  v1::LoadRequest load;
  load.set_worker(Raw(b_));
  load.add_epochs(Raw(EpochOf(kWest)));
  EXPECT_EQ(Must(store_->Load(load)).images(0).batches_size(), 1);
  load.set_epochs(0, Raw(first));
  EXPECT_TRUE(absl::IsFailedPrecondition(store_->Load(load).status()));
}

TEST_P(StoreTest, RefusesSavesFromAFencedWorkerUnderAnothersEpochOrOutOfSequence) {
  v1::SaveRequest theft = ImageOf(kWest, {});
  theft.set_worker(Raw(b_));
  theft.set_sequence(1);
  EXPECT_THAT(Try(theft).status(), FailsWith(absl::StatusCode::kFailedPrecondition, "epoch"));

  v1::SaveRequest save = ImageOf(kWest, {});
  save.set_sequence(9);
  EXPECT_THAT(Try(save).status(), FailsWith(absl::StatusCode::kInvalidArgument, "was due"));

  save = ImageOf(kWest, {});
  Apply({command::Fence{a_}});
  EXPECT_THAT(Try(save).status(), FailsWith(absl::StatusCode::kFailedPrecondition, "fenced"));
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, kWest)));
}

TEST_P(StoreTest, CountsARepeatedSaveOnce) {
  const v1::SaveRequest save = ImageOf(kWest, {{.id = 1}, {.id = 2}});
  Commit(save);
  Reopen();
  EXPECT_EQ(Commit(save).sequence(), save.sequence());
  EXPECT_EQ(ledger_.world().period().entities_written(), 3);
}

TEST_P(StoreTest, ALargeSaveThatIsFencedBetweenItsStepsLeavesNothing) {
  Crash({b_});
  Apply({command::Grant{kMiddle, a_}});
  v1::SaveRequest save = ImageOf(kWest, {{.id = 7}});
  *save.add_images() = ImageOf(kMiddle, {{.id = 8}}).images(0);
  const auto result = store_->Save(save, [&] { Apply({command::Fence{a_}}); });
  EXPECT_TRUE(absl::IsFailedPrecondition(result.status()));
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, kWest)));
  Apply({});
  EXPECT_EQ(CountBlobs(*writer_), 1);
}

TEST_P(StoreTest, RecoversOnlyOnceEveryLivingWorkerHasSavedSinceTheFence) {
  Apply({command::Fence{a_}});
  Commit(NextSave(b_));
  Apply({command::Recover{}});
  EXPECT_FALSE(ledger_.TenureOf(kWest).vacant());
  Commit(NextSave(c_));
  Apply({command::Recover{}});
  EXPECT_TRUE(ledger_.TenureOf(kWest).vacant());
}

TEST_P(StoreTest, KeepsAnEntityWhoseReceiverDiedBeforeSavingIt) {
  Commit(DepartureToB());
  Crash({b_});
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, kMiddle)));
  EXPECT_EQ(ledger_.TenureOf(kMiddle).current().entities(), 1);
}

TEST_P(StoreTest, DoesNotRestoreAnEntityThatWentOnAlongAChain) {
  Commit(ArrivalIn(kEast, 2));
  Crash({a_, b_});
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, kEast)));
  Crash({c_});
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, kEast)));
}

TEST_P(StoreTest, DeliversToALivingOwnerWhatADeadSenderHadSavedButNotSent) {
  Commit(DepartureToB());
  Crash({a_});
  const v1::SaveResponse offer = Commit(NextSave(b_));
  ASSERT_EQ(offer.deliveries_size(), 1);
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, kMiddle)));

  v1::SaveRequest taken = ArrivalIn(kMiddle, 1);
  taken.set_last_delivery(offer.last_delivery());
  EXPECT_THAT(Commit(taken).deliveries(), IsEmpty());
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, kMiddle)));
}

TEST_P(StoreTest, ASavedDeletionOutlastsAnyNumberOfSavesWhileAStaleCopyRemains) {
  Commit(ArrivalIn(kMiddle, 1, /*despawned=*/true));
  for (int round = 0; round < 10; ++round) {
    Commit(NextSave(b_));
    Commit(NextSave(c_));
  }
  Crash({a_, b_, c_});
  EXPECT_THAT(Saved(), IsEmpty());
}

TEST_P(StoreTest, ADamagedImageIsKeptAndDoesNotHoldUpRecovery) {
  v1::SaveRequest damaged = ImageOf(kEast, {});
  damaged.mutable_images(0)->set_batch("not a batch");
  Commit(damaged);
  Crash({a_, c_});
  EXPECT_TRUE(ledger_.TenureOf(kWest).vacant());
  Apply({command::Grant{kEast, b_}});
  v1::LoadRequest load;
  load.set_worker(Raw(b_));
  load.add_epochs(Raw(EpochOf(kEast)));
  EXPECT_THAT(Must(store_->Load(load)).images(0).batches(), ElementsAre("not a batch"));
}

TEST_P(StoreTest, AnnouncesShutdownWithTheLastOfTheLastSavesAndNotOnADrain) {
  const auto finish = [&](WorkerId worker) {
    v1::SaveRequest save = NextSave(worker);
    save.set_last(true);
    Commit(save);
    Commit(save);
  };
  finish(a_);
  Apply({command::Stop{}});
  finish(b_);
  EXPECT_EQ(EventCount(), 0);
  finish(c_);
  Apply({command::Recover{}, command::Stop{}});
  EXPECT_EQ(EventCount(), 1);
}

TEST_P(StoreTest, AStopThatLosesAWorkerAnnouncesNothing) {
  Apply({command::Stop{}});
  Crash({a_, b_, c_});
  EXPECT_EQ(ledger_.world().phase(), v1::WORLD_PHASE_STOPPED_UNSAVED);
  EXPECT_EQ(EventCount(), 0);
}

TEST_P(StoreTest, NeverReservesABlockOfIdsTwice) {
  std::set<std::uint64_t> blocks;
  for (const auto& [id, worker] : ledger_.workers()) blocks.insert(worker.id_block());
  v1::SaveRequest save = NextSave(a_);
  save.set_id_block(ledger_.FindWorker(a_)->id_block());
  blocks.insert(Commit(save).id_block());
  Crash({a_});
  Reopen();
  blocks.insert(ledger_.FindWorker(Register("a"))->id_block());
  EXPECT_EQ(blocks.size(), 5);
}

TEST_P(StoreTest, AChangedGeometryRehomesEveryEntity) {
  Commit(ImageOf(kEast, {{.id = 2, .x = 21}, {.id = 3, .x = 29}}));
  Crash({a_, b_, c_});
  Apply({AdoptionOf({"world.tick_hz=30"})});
  EXPECT_EQ(ledger_.world().geometry_version(), 1);
  Apply({AdoptionOf({"grid.cell_size=[4,10,10]", "grid.cells=[7,1,1]"})});
  EXPECT_EQ(ledger_.world().geometry_version(), 2);
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, ContainerKey{1}), Pair(2, ContainerKey{5}),
                                   Pair(3, ContainerKey{6})));
}

TEST_P(StoreTest, ADamagedImageRefusesOnlyAChangeOfGeometryThatConcernsIt) {
  v1::SaveRequest damaged = ImageOf(kEast, {});
  damaged.mutable_images(0)->set_batch("not a batch");
  Commit(damaged);
  Crash({a_, b_, c_});
  Apply({AdoptionOf({"world.ghost_band_margin=3"})});
  EXPECT_EQ(ledger_.world().geometry_version(), 2);
  const std::vector<Command> regrid = {AdoptionOf({"grid.cells=[2,1,1]"})};
  const absl::Status refusal = store_->Apply(regrid);
  EXPECT_TRUE(absl::IsInvalidArgument(refusal));
  EXPECT_THAT(MessageOf(refusal), testing::HasSubstr("cell_2_0_0"));
}

TEST_P(StoreTest, ExportsALineForEachEntity) {
  std::string lines;
  const auto write = [&](const std::string& more) {
    lines += more;
    return absl::OkStatus();
  };
  ASSERT_THAT(ExportSave(*Must(OpenReader(url_)), write), IsOk());
  EXPECT_EQ(lines, R"({"id":"1","kind":"thing","container":"cell_0_0_0","position":[5,1,1]})"
                   "\n");
}

constexpr const char* kOpenGrid = "[grid]\nunbounded = true\ncell_size = [10, 10, 10]\n";

std::string ScopeText(const std::string& scope) {
  return "[[container]]\nid = 'hall'\ncenter = [0, 0, 0]\nsize = [9, 9, 9]\nscope = '" + scope +
         "'\n";
}

// The same workers in an unbounded world with a cellar. Entity 1 is in cell_0_0_0, which rests.
class OnDemandTest : public StoreTest {
 protected:
  OnDemandTest() { Restart(kOpenGrid + ScopeText("cellar")); }

  void Restart(const std::string& world) {
    Crash({a_, b_, c_});
    const auto spec = std::make_shared<v1::WorldSpec>(Must(ParseWorldFile(world, "test")).world());
    Apply({command::Adopt{spec}});
    geometry_ = Must(Geometry::Create(spec->geometry()));
    a_ = Register("a");
    b_ = Register("b");
    c_ = Register("c");
  }

  ContainerKey Key(const std::string& name) const { return geometry_.value().Find(name).value(); }

  // Grants the batch's container to `a_` if it is vacant, and retires it with the batch.
  void Retire(const v1::Batch& batch, std::uint64_t wake_tick = 0) {
    const ContainerKey container{batch.container()};
    Apply({command::Grant{container, a_}});
    v1::SaveRequest save = ImageOf(container, {});
    save.mutable_images(0)->set_batch(batch.SerializeAsString());
    v1::Retirement& retirement = *save.add_retired();
    retirement.set_epoch(Raw(EpochOf(container)));
    retirement.set_wake_tick(wake_tick);
    ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
      retirement.add_ids(Raw(IdAt(block, row)));
    });
    Commit(save);
  }

  absl::btree_map<EntityId, ContainerKey> Resting(std::uint64_t first, std::uint64_t last) {
    std::vector<EntityId> ids;
    for (std::uint64_t id = first; id <= last; ++id) ids.push_back(EntityId{id});
    absl::StatusOr<absl::btree_map<EntityId, ContainerKey>> found;
    EXPECT_THAT(writer_->Read([&] { return (found = FindResting(*writer_, ids)).status(); }),
                IsOk());
    return Must(found);
  }

  bool IsCreated(ContainerKey container) {
    absl::StatusOr<v1::Batch> image;
    const v1::LeaseRecord& lease = *ledger_.TenureOf(container).lease;
    EXPECT_THAT(writer_->Read([&] { return (image = ReadImage(*writer_, lease)).status(); }),
                IsOk());
    return std::ranges::count(Must(image).blocks(), kCreationMarkKind, &v1::EntityBlock::kind) == 1;
  }

  static v1::Batch Created(v1::Batch batch, std::uint64_t mark) {
    v1::EntityBlock& block = *batch.add_blocks() = BatchOf({}, {{.id = mark}}).blocks(0);
    block.set_kind(kCreationMarkKind);
    block.set_presence(v1::PRESENCE_ENDED);
    return batch;
  }

  // Entity 2 stands at x = 19, and carries entity 3, which is at x = 24.
  static v1::Batch FerryIn(ContainerKey container) {
    v1::Batch batch = BatchOf(container, {{.id = 2, .x = 19}});
    v1::EntityBlock& riders = *batch.add_blocks() =
        BatchOf(container, {{.id = 3, .x = 5}}).blocks(0);
    riders.mutable_ride()->set_carrier(2);
    riders.mutable_ride()->mutable_origin()->set_x(19);
    riders.mutable_ride()->mutable_rotation()->set_w(1);
    return batch;
  }

  std::optional<Geometry> geometry_;
};

TEST_P(OnDemandTest, ARetirementReplacesItsContainersRowsInTheIndex) {
  const ContainerKey west = Key("cell_-1_0_0");
  const ContainerKey east = Key("cell_1_0_0");
  std::vector<TestEntity> crowd;
  for (std::uint64_t id = 10; id < 1009; ++id) crowd.push_back({.id = id});
  Retire(BatchOf(west, crowd));
  EXPECT_EQ(Resting(1, 1100).size(), 999);
  Retire(BatchOf(east, {{.id = 10}}));
  Retire(BatchOf(west, {{.id = 11}}));
  EXPECT_THAT(Resting(1, 1100), ElementsAre(Pair(EntityId{10}, east), Pair(EntityId{11}, west)));
  Retire(BatchOf(west, {}));
  EXPECT_EQ(ledger_.TenureOf(west).lease, nullptr);
  EXPECT_THAT(Resting(1, 1100), ElementsAre(Pair(EntityId{10}, east)));
}

TEST_P(OnDemandTest, RecoveredEntitiesWakeTheIdleContainerThatTheyJoin) {
  const ContainerKey cell = Key("cell_1_0_0");
  Retire(BatchOf(cell, {{.id = 2}}), 500);
  v1::SaveRequest save = NextSave(b_);
  save.set_tick(77);
  *save.mutable_journal()->add_departures() =
      DepartureOf(b_, c_, BatchOf(cell, {{.id = 3, .hops = 1}}));
  EXPECT_EQ(Commit(save).tick(), 77);
  Crash({c_});
  EXPECT_FALSE(ledger_.TenureOf(cell).lease->idle());
  EXPECT_EQ(Saved().count(3), 1);
}

TEST_P(OnDemandTest, ANewOwnersRetirementDoesNotReviveTheOldOwnersLease) {
  const ContainerKey cell = Key("cell_1_0_0");
  Apply({command::Grant{cell, a_}, command::Reserve{cell, b_}});
  const Epoch old_epoch = EpochOf(cell);
  const Epoch new_epoch{ledger_.TenureOf(cell).reservation->epoch()};
  Apply({command::Transfer{new_epoch}});
  v1::SaveRequest save = NextSave(b_);
  save.add_retired()->set_epoch(Raw(new_epoch));
  Commit(save);
  EXPECT_TRUE(ledger_.TenureOf(cell).vacant());

  save = NextSave(a_);
  save.add_retired()->set_epoch(Raw(old_epoch));
  EXPECT_TRUE(absl::IsInvalidArgument(Try(save).status()));
}

TEST_P(OnDemandTest, KeepsTheGamesContainersAndSkipsThoseThatAreRefused) {
  v1::SaveRequest save = NextSave(a_);
  for (const char* name : {"camp", "cell_0_0_0", "rt_1", "inn"}) {
    v1::BoxSpec& box = *save.add_containers()->mutable_box();
    box.set_id(name);
    Assign(Vec3{5, 1, 1}, *box.mutable_center());
    Assign(Vec3{2, 2, 2}, *box.mutable_size());
  }
  const std::uint32_t version = ledger_.world().geometry_version();
  Commit(save);
  Reopen();
  Apply({});
  EXPECT_THAT(ledger_.containers(), ElementsAre(testing::Key("camp"), testing::Key("inn")));
  EXPECT_EQ(ledger_.world().geometry_version(), version + 1);

  Restart(std::string(kOpenGrid) +
          "[[container]]\nid = 'inn'\ncenter = [0, 50, 0]\nsize = [1, 1, 1]");
  EXPECT_THAT(ledger_.containers(), ElementsAre(testing::Key("camp")));
  EXPECT_EQ(Saved().begin()->second, Key("cell_0_0_0")) << "its next owner hands it to the camp";
}

TEST_P(OnDemandTest, AChangedGeometryKeepsScopesRidersAndIdleState) {
  const ContainerKey placeless = PlacelessContainerOf(EntityId{5});
  Retire(Created(FerryIn(Key("cell_1_0_0")), 8), 500);
  Retire(Created(BatchOf(Key("cell_9_0_0"), {}), 9));
  Retire(BatchOf(Key("cellar/42/hall"), {{.id = 4}}));
  Retire(BatchOf(placeless, {{.id = 5}}));

  // A slightly different grid, so that every cell is read.
  Restart(std::string(kOpenGrid) + "origin = [0, -1, 0]\n" + ScopeText("attic") +
          ScopeText("cellar"));
  const ContainerKey cell = Key("cell_1_0_0");
  const ContainerKey hall = Key("cellar/42/hall");
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, Key("cell_0_0_0")), Pair(2, cell), Pair(3, cell),
                                   Pair(4, hall), Pair(5, placeless), Pair(testing::Gt(9), cell),
                                   Pair(testing::Gt(9), Key("cell_9_0_0"))));
  EXPECT_THAT(Resting(1, 5), ElementsAre(Pair(EntityId{2}, cell), Pair(EntityId{3}, cell),
                                         Pair(EntityId{4}, hall), Pair(EntityId{5}, placeless)));
  EXPECT_FALSE(ledger_.TenureOf(Key("cell_0_0_0")).lease->idle());
  EXPECT_EQ(ledger_.TenureOf(cell).lease->wake_tick(), 500);
  EXPECT_EQ(ledger_.idle_leases(), 4);
  EXPECT_TRUE(IsCreated(cell) && IsCreated(Key("cell_9_0_0")));
  EXPECT_FALSE(IsCreated(hall));
}

TEST_P(OnDemandTest, AChangedGeometryLeavesAloneTheContainersThatItDoesNotConcern) {
  const ContainerKey far = Key("cell_9_0_0");
  const ContainerKey near = Key("cell_2_0_0");
  const ContainerKey hall = Key("cellar/42/hall");
  Retire(BatchOf(far, {{.id = 2, .x = 95}}));
  // Entity 4 has strayed into the far cell.
  Retire(BatchOf(near, {{.id = 3, .x = 25}, {.id = 4, .x = 95}}));
  Retire(BatchOf(Key("cell_-9_0_0"), {{.id = 5, .x = -85}}));
  Retire(BatchOf(hall, {{.id = 6}}));
  const auto spared = [&] { return std::pair(EpochOf(Key("cell_-9_0_0")), EpochOf(hall)); };
  const auto epochs = spared();

  Restart(kOpenGrid + ScopeText("cellar") + ScopeText("attic") +
          "[[container]]\nid = 'inn'\ncenter = [25, 1, 1]\nsize = [2, 2, 2]");
  EXPECT_EQ(spared(), epochs);
  EXPECT_THAT(Saved(), ElementsAre(Pair(1, Key("cell_0_0_0")), Pair(2, far), Pair(3, Key("inn")),
                                   Pair(4, far), Pair(5, Key("cell_-9_0_0")), Pair(6, hall)));
  EXPECT_THAT(Resting(2, 4), ElementsAre(Pair(EntityId{2}, far), Pair(EntityId{4}, far)));
}

TEST_P(OnDemandTest, ExportsWorldPositionsAndOnlyTheKeysThatApply) {
  const ContainerKey hall = Key("cellar/42/hall");
  v1::Batch batch = FerryIn(hall);
  batch.mutable_blocks(0)->set_presence(v1::PRESENCE_ENDED);
  batch.mutable_blocks(1)->set_presence(v1::PRESENCE_ASLEEP);
  v1::Traits traits;
  traits.set_group(8);
  traits.set_name("Jo");
  AppendTraits(traits.SerializeAsString(), 1, *batch.mutable_blocks(1));
  Retire(batch);
  std::string lines;
  const auto write = [&](const std::string& more) {
    lines += more;
    return absl::OkStatus();
  };
  ASSERT_THAT(ExportSave(*writer_, write), IsOk());
  EXPECT_EQ(std::ranges::count(lines, '\n'), 2);
  EXPECT_THAT(lines, testing::HasSubstr(R"("position":[24,1,1],"scope":"cellar/42","carrier":"2",)"
                                        R"("asleep":true,"group":8,"name":"Jo"})"));
}

INSTANTIATE_TEST_SUITE_P(Engines, StoreTest, testing::ValuesIn(kEngines));
INSTANTIATE_TEST_SUITE_P(Engines, OnDemandTest, testing::ValuesIn(kEngines));

}  // namespace
}  // namespace tessera::store
