#include "tests/unit/sdk/test_world.h"

#include "common/status.h"

namespace tessera::worker {

v1::WorldSpec ThreeCells() {
  v1::WorldSpec spec;
  spec.set_tick_hz(10);
  spec.mutable_geometry()->set_handover_hysteresis(1);
  v1::GridSpec& grid = *spec.mutable_geometry()->mutable_grid();
  grid.mutable_origin()->set_y(-50);
  grid.mutable_cell_size()->set_x(100);
  grid.mutable_cell_size()->set_y(100);
  grid.mutable_cell_size()->set_z(100);
  grid.set_cells_x(3);
  grid.set_cells_y(1);
  grid.set_cells_z(1);
  return spec;
}

void PrintTo(const Row& row, std::ostream* out) {
  *out << row.kind << " v" << row.version << " #" << row.id << " at x=" << row.position.x
       << " hops=" << row.hops << " state=" << testing::PrintToString(row.state);
}

v1::Batch BatchOf(ContainerKey container, const std::vector<Row>& rows) {
  v1::Batch batch;
  batch.set_container(Raw(container));
  for (const Row& row : rows) {
    v1::EntityBlock block;
    block.set_kind(row.kind);
    block.set_version(row.version);
    block.set_state_size(row.state.size());
    block.set_transient(row.transient);
    block.set_ids(BytesOf(row.id));
    block.set_hops(BytesOf(row.hops));
    block.set_positions(BytesOf(row.position));
    block.set_states(row.state);
    AppendRow(block, 0, batch);
  }
  return batch;
}

v1::Batch Parsed(const std::string& batch) {
  v1::Batch parsed;
  EXPECT_TRUE(parsed.ParseFromString(batch));
  EXPECT_TRUE(Validate(parsed).ok());
  return parsed;
}

std::vector<Row> RowsOf(const v1::Batch& batch) {
  std::vector<Row> rows;
  for (const v1::EntityBlock& block : batch.blocks()) {
    for (std::size_t row = 0; row < RowCount(block); ++row) {
      rows.push_back({.id = Raw(IdAt(block, row)),
                      .position = PositionAt(block, row),
                      .state = block.states().substr(row * block.state_size(), block.state_size()),
                      .kind = block.kind(),
                      .version = block.version(),
                      .hops = HopsAt(block, row),
                      .transient = block.transient()});
    }
  }
  return rows;
}

std::vector<std::uint64_t> IdsOf(const v1::Batch& batch) {
  std::vector<std::uint64_t> ids;
  for (const Row& row : RowsOf(batch)) ids.push_back(row.id);
  return ids;
}

TestWorld::TestWorld(const v1::WorldSpec& spec)
    : spec(spec), geometry_(Geometry::Create(spec.geometry()).value()) {}

absl::Status TestWorld::Create(const Game& game) {
  const SimulationHost host{
      .mint_id = [this]() -> std::optional<EntityId> {
        if (refuse_ids) return std::nullopt;
        return EntityId{next_id++};
      },
      .clock = [this] { return clock; },
      .cpu_clock = [this] { return cpu_clock; },
      .running_container = &running_container,
  };
  TESSERA_ASSIGN_OR_RETURN(simulation_, Simulation::Create(game, spec, geometry_, host));
  return absl::OkStatus();
}

void TestWorld::Start(const Game& game, const std::vector<ContainerKey>& containers) {
  ASSERT_EQ(Create(game), absl::OkStatus());
  for (const ContainerKey container : containers) Open(container);
}

void TestWorld::StartSeeded(const Game& game) {
  ASSERT_EQ(Create(game), absl::OkStatus());
  for (std::uint32_t index = 0; index < geometry_.size(); ++index) Open(ContainerKey{index});
  for (const v1::Batch& batch : simulation_->Seed(Tick{tick})) simulation_->Insert(batch);
}

void TestWorld::Open(ContainerKey container, const std::vector<std::string>& saved) {
  simulation_->Prepare(container);
  ASSERT_EQ(simulation_->Open(container, saved), absl::OkStatus());
}

std::vector<v1::Batch> TestWorld::RunTick(bool can_send) {
  taker_ = can_send ? WorkerId{2} : kNoWorker;
  return simulation_->RunTick(Tick{++tick}, *this);
}

void TestWorld::RunTicks(int count) {
  for (int done = 0; done < count; ++done) RunTick();
}

std::vector<std::uint64_t> TestWorld::IdsIn(ContainerKey container) const {
  std::vector<std::uint64_t> ids;
  simulation_->VisitEntities(container, [&](const EntitySample& entity) {
    ids.push_back(Raw(entity.id));
    return true;
  });
  return ids;
}

}  // namespace tessera::worker
