#include "common/config/world_file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <numbers>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/config/placements.h"
#include "common/config/settings.h"
#include "common/geometry/geometry.h"
#include "common/geometry/spec.h"
#include "common/region.h"
#include "common/status.h"

namespace tessera {
namespace {

constexpr std::size_t kMaxFileMebibytes = 32;
constexpr std::size_t kMaxFileBytes = kMaxFileMebibytes << 20;
constexpr std::size_t kMaxNameBytes = 128;
constexpr std::size_t kMaxGameKeys = 1024;
constexpr std::size_t kMaxGameTextBytes = 4096;
constexpr double kHourSeconds = 3600;
constexpr double kDaySeconds = 24 * kHourSeconds;
constexpr double kWeekMinutes = 7 * 24 * 60;

// The tables of a world file.
struct Tables {
  Section world;
  Section grid;
  std::vector<Section> containers;
  Section saves;
  Section players;
  Section planner;
  std::vector<Section> placements;
  Section cost;
  Section mesh;
  Section game;
};

void CheckName(Section& section, std::string_view key, std::string_view name) {
  if (name.empty() || name.size() > kMaxNameBytes ||
      std::ranges::any_of(name, absl::ascii_iscntrl)) {
    section.Fail(key, absl::StrCat("expected a name of 1 to ", kMaxNameBytes,
                                   " bytes without control characters"));
  }
}

void ReadVector(Section& section, std::string_view key, v1::Vector& vector) {
  const std::vector<double> numbers = section.Numbers(key, 3);
  vector.set_x(numbers[0]);
  vector.set_y(numbers[1]);
  vector.set_z(numbers[2]);
}

absl::Status ReadWorld(Section& section, v1::WorldSpec& world) {
  world.set_name(section.Text("name", "world"));
  CheckName(section, "name", world.name());
  world.set_tick_hz(section.Number("tick_hz", 60, {1, 1000}));
  v1::GeometrySpec& geometry = *world.mutable_geometry();
  constexpr NumberRange kMargin{0, kMaxMarginMetres};
  geometry.set_ghost_band_margin(section.Number("ghost_band_margin", 4, kMargin));
  geometry.set_handover_hysteresis(section.Number("handover_hysteresis", 0.35, kMargin));
  return section.Finish();
}

absl::Status ReadGrid(Section& section, v1::GridSpec& grid) {
  section.Allow("origin");
  if (section.Has("origin")) ReadVector(section, "origin", *grid.mutable_origin());
  ReadVector(section, "cell_size", *grid.mutable_cell_size());
  grid.set_unbounded(section.Flag("unbounded", false));
  if (grid.unbounded()) {
    section.Allow("cells");
    if (section.Has("cells")) section.Fail("cells", "expected no cells in an unbounded grid");
    return section.Finish();
  }
  const std::vector<double> cells =
      section.Numbers("cells", 3, NumberRange{.least = 1, .most = kMaxContainers, .whole = true});
  grid.set_cells_x(static_cast<std::uint32_t>(cells[0]));
  grid.set_cells_y(static_cast<std::uint32_t>(cells[1]));
  grid.set_cells_z(static_cast<std::uint32_t>(cells[2]));
  return section.Finish();
}

void ReadRotation(Section& section, v1::BoxSpec& box) {
  section.Allow("rotation");
  const double yaw_degrees = section.Number("yaw", 0, {-360, 360});
  if (section.Has("rotation")) {
    if (section.Has("yaw")) section.Fail("yaw", "expected either rotation or yaw, found both");
    const std::vector<double> numbers = section.Numbers("rotation", 4);
    v1::Rotation& rotation = *box.mutable_rotation();
    rotation.set_x(numbers[0]);
    rotation.set_y(numbers[1]);
    rotation.set_z(numbers[2]);
    rotation.set_w(numbers[3]);
  } else if (yaw_degrees != 0) {
    const double half_angle = yaw_degrees * std::numbers::pi / 360;
    box.mutable_rotation()->set_y(std::sin(half_angle));
    box.mutable_rotation()->set_w(std::cos(half_angle));
  }
}

// Scopes are numbered in the order in which they first appear.
v1::BoxSpec& AddBox(Section& section, v1::GeometrySpec& geometry) {
  const std::string name = section.Text("scope", "");
  if (name.empty() && section.Has("scope")) {
    section.Fail("scope", "expected a name; leave the key out for the public world");
  }
  if (name.empty()) return *geometry.add_boxes();
  auto& scopes = *geometry.mutable_scopes();
  const auto known = std::ranges::find(scopes, name, &v1::ScopeSpec::name);
  if (known != scopes.end()) return *known->add_boxes();
  if (std::cmp_equal(scopes.size(), kMaxScopes)) {
    section.Fail("scope", absl::StrCat("expected at most ", kMaxScopes, " scopes"));
  }
  v1::ScopeSpec& scope = *scopes.Add();
  scope.set_name(name);
  return *scope.add_boxes();
}

absl::Status ReadBox(Section& section, v1::GeometrySpec& geometry) {
  v1::BoxSpec& box = AddBox(section, geometry);
  box.set_id(section.Text("id"));
  ReadVector(section, "center", *box.mutable_center());
  ReadVector(section, "size", *box.mutable_size());
  ReadRotation(section, box);
  return section.Finish();
}

absl::Status ReadSaves(Section& section, v1::WorldConfig& config) {
  config.mutable_world()->set_flush_seconds(
      section.Number("flush_seconds", 1, {0.01, kHourSeconds}));
  config.set_event_minutes(section.Number("event_minutes", 15, {0, kWeekMinutes}));
  return section.Finish();
}

absl::Status ReadPlayers(Section& section, v1::PlayerSettings& players) {
  players.set_frame_hz(section.Number("frame_hz", 30, {1, 240}));
  players.set_linger_seconds(section.Number("linger_seconds", 10, {0, kHourSeconds}));
  players.set_region_size(section.Number("region_size", 0, {0, kMaxRegionSize}));
  if (players.region_size() > 0 && players.region_size() < kMinRegionSize) {
    section.Fail("region_size", absl::StrCat("expected at least ", kMinRegionSize,
                                             ", or 0 to suit the game's view radii"));
  }
  return section.Finish();
}

absl::Status ReadPlanner(Section& section, v1::PlannerSettings& planner) {
  planner.set_policy(section.Text("policy", "cost"));
  constexpr std::array<std::string_view, 4> kPolicies = {"cost", "pack", "curve", "static"};
  if (std::ranges::count(kPolicies, planner.policy()) == 0) {
    section.Fail("policy", "unknown policy; expected cost, pack, curve or static");
  }
  planner.set_interval_seconds(section.Number("interval_seconds", 2, {0.01, kDaySeconds}));
  planner.set_tolerance(section.Number("tolerance", 0.1, {0, 100}));
  planner.set_max_moves(static_cast<std::uint32_t>(
      section.Number("max_moves", 8, {.least = 0, .most = 10'000, .whole = true})));
  // A world that sets its own limit gets exactly that.
  planner.set_max_move_share(
      section.Number("max_move_share", section.Has("max_moves") ? 0 : 0.05, {0, 1}));
  planner.set_target_utilization(section.Number("target_utilization", 0.7, {0.001, 100}));
  planner.set_shrink_seconds(section.Number("shrink_seconds", 60, {0, kDaySeconds}));
  planner.set_split(section.Flag("split", true));
  planner.set_split_load(section.Number("split_load", 0.1, {0.001, 100}));
  planner.set_max_parts(static_cast<std::uint32_t>(
      section.Number("max_parts", 32, {.least = 2, .most = 64, .whole = true})));
  planner.set_cooldown_seconds(section.Number("cooldown_seconds", 10, {0, kDaySeconds}));
  return section.Finish();
}

absl::Status ReadCost(Section& section, v1::CostSettings& cost) {
  constexpr NumberRange kWeight{0, 1e6};
  cost.set_link_bytes_per_second(section.Number("link_bytes_per_second", 12'500'000, {0, 1e12}));
  cost.set_capacity_saturation(section.Number("capacity_saturation", 0.9, {0, 100}));
  cost.set_base(section.Number("base", 1, kWeight));
  cost.set_player(section.Number("player", 4, kWeight));
  cost.set_bot(section.Number("bot", 2, kWeight));
  cost.set_server_driven(section.Number("server_driven", 1, kWeight));
  cost.set_other(section.Number("other", 0.5, kWeight));
  return section.Finish();
}

absl::Status ReadMesh(Section& section, v1::MeshSettings& mesh) {
  constexpr NumberRange kTimeout{0.1, kDaySeconds};
  constexpr NumberRange kSilence{1, kDaySeconds};  // Five heartbeats.
  mesh.set_worker_timeout_seconds(section.Number("worker_timeout_seconds", 2, kSilence));
  mesh.set_hang_timeout_seconds(section.Number("hang_timeout_seconds", 10, kTimeout));
  mesh.set_prepare_timeout_seconds(section.Number("prepare_timeout_seconds", 30, kTimeout));
  mesh.set_idle_seconds(section.Number("idle_seconds", 30, kTimeout));
  return section.Finish();
}

absl::Status ReadGame(Section& section, v1::WorldSpec& world) {
  const std::vector<std::string_view> keys = section.Keys();
  if (keys.size() > kMaxGameKeys) {
    return section.ErrorAt(keys[kMaxGameKeys],
                           absl::StrCat("expected at most ", kMaxGameKeys, " keys in [game]"));
  }
  for (const std::string_view key : keys) {
    CheckName(section, key, key);
    v1::GameSetting& setting = *world.add_game();
    setting.set_key(std::string(key));
    setting.set_origin(section.OriginOf(key));
    const Section::Scalar value = section.AnyScalar(key);
    if (const auto* flag = std::get_if<bool>(&value)) setting.set_flag(*flag);
    if (const auto* integer = std::get_if<std::int64_t>(&value)) setting.set_integer(*integer);
    if (const auto* number = std::get_if<double>(&value)) setting.set_number(*number);
    if (const auto* text = std::get_if<std::string>(&value)) setting.set_text(*text);
    if (setting.text().size() > kMaxGameTextBytes) {
      section.Fail(key, absl::StrCat("expected at most ", kMaxGameTextBytes, " bytes of text"));
    }
  }
  return section.Finish();
}

absl::StatusOr<v1::WorldConfig> ReadConfig(Tables& tables) {
  v1::WorldConfig config;
  v1::WorldSpec& world = *config.mutable_world();
  v1::GeometrySpec& geometry = *world.mutable_geometry();
  TESSERA_RETURN_IF_ERROR(ReadWorld(tables.world, world));
  if (tables.grid.exists()) {
    TESSERA_RETURN_IF_ERROR(ReadGrid(tables.grid, *geometry.mutable_grid()));
  }
  for (Section& container : tables.containers) {
    TESSERA_RETURN_IF_ERROR(ReadBox(container, geometry));
  }
  TESSERA_RETURN_IF_ERROR(ReadSaves(tables.saves, config));
  TESSERA_RETURN_IF_ERROR(ReadPlayers(tables.players, *world.mutable_players()));
  TESSERA_RETURN_IF_ERROR(ReadPlanner(tables.planner, *config.mutable_planner()));
  TESSERA_RETURN_IF_ERROR(ReadCost(tables.cost, *config.mutable_cost()));
  TESSERA_RETURN_IF_ERROR(ReadMesh(tables.mesh, *config.mutable_mesh()));
  TESSERA_RETURN_IF_ERROR(ReadGame(tables.game, world));
  return config;
}

// Whether `read` would look for the key in its table.
template <typename Target>
bool ReadsKey(absl::Status (*read)(Section&, Target&), std::string_view key) {
  Section blank;
  Target unused;
  read(blank, unused).IgnoreError();
  return blank.Knows(key);
}

std::string AdviseOn(std::string_view key, bool is_table) {
  if (is_table) {
    if (key != "scope" && key != "scopes") return "";
    return R"(a scope has none: write scope = "NAME" in each of its [[container]] tables)";
  }
  const std::array homes = {std::pair{"[world]", ReadsKey(ReadWorld, key)},
                            std::pair{"[grid]", ReadsKey(ReadGrid, key)},
                            std::pair{"[[container]]", ReadsKey(ReadBox, key)},
                            std::pair{"[saves]", ReadsKey(ReadSaves, key)},
                            std::pair{"[players]", ReadsKey(ReadPlayers, key)},
                            std::pair{"[planner]", ReadsKey(ReadPlanner, key)},
                            std::pair{"[[placement]]", ReadsKey(ReadPlacementRule, key)},
                            std::pair{"[cost]", ReadsKey(ReadCost, key)},
                            std::pair{"[mesh]", ReadsKey(ReadMesh, key)}};
  for (const auto& [heading, has_key] : homes) {
    if (has_key) return absl::StrCat("it is a key of ", heading);
  }
  return "";
}

absl::Status FileError(std::string_view source, const std::string& message) {
  return absl::InvalidArgumentError(absl::StrCat(std::string(source), ": ", message));
}

// The geometry has the rules; this finds the line that broke one.
absl::StatusOr<Geometry> GeometryOf(const v1::GeometrySpec& spec, Tables& tables,
                                    std::string_view source) {
  absl::StatusOr<Geometry> geometry = Geometry::Create(spec);
  if (geometry.ok()) return geometry;
  const SpecProblem problem = FindProblem(spec).value_or(SpecProblem{});
  if (problem.table == "grid") return tables.grid.ErrorAt(problem.key, problem.message);
  if (problem.table == "container") {
    const std::string scope = problem.scope ? spec.scopes(*problem.scope).name() : "";
    int box = 0;
    for (Section& container : tables.containers) {
      if (container.Text("scope", "") != scope) continue;
      if (box++ == problem.box) return container.ErrorAt(problem.key, problem.message);
    }
  }
  return FileError(source, MessageOf(geometry.status()));
}

// Stops soon after kMaxFileBytes, so that an endless file is refused like any other large one.
absl::StatusOr<std::string> ReadText(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 65'536> chunk;
  while (file && text.size() <= kMaxFileBytes) {
    file.read(chunk.data(), chunk.size());
    text.append(chunk.data(), file.gcount());
  }
  if (file.fail() && !file.eof()) {
    const int cause = errno;
    return absl::Status(
        cause == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kInvalidArgument,
        absl::StrCat(path.string(),
                     ": cannot read the world file: ", std::generic_category().message(cause)));
  }
  return text;
}

}  // namespace

absl::StatusOr<v1::WorldConfig> LoadWorldFile(const std::filesystem::path& path,
                                              std::span<const std::string> overrides) {
  TESSERA_ASSIGN_OR_RETURN(const std::string text, ReadText(path));
  return ParseWorldFile(text, path.string(), overrides);
}

absl::StatusOr<v1::WorldConfig> ParseWorldFile(std::string_view text, std::string_view source,
                                               std::span<const std::string> overrides) {
  if (text.size() > kMaxFileBytes) {
    return FileError(source,
                     absl::StrCat("expected a world file of at most ", kMaxFileMebibytes, " MiB"));
  }
  TESSERA_ASSIGN_OR_RETURN(Settings settings, Settings::Parse(text, source));
  for (const std::string& assignment : overrides) {
    TESSERA_RETURN_IF_ERROR(settings.Override(assignment, "world.name"));
  }
  Section root = settings.Root(AdviseOn);
  Tables tables{.world = root.Table("world"),
                .grid = root.Table("grid"),
                .containers = root.Tables("container"),
                .saves = root.Table("saves"),
                .players = root.Table("players"),
                .planner = root.Table("planner"),
                .placements = root.Tables("placement"),
                .cost = root.Table("cost"),
                .mesh = root.Table("mesh"),
                .game = root.Table("game")};
  TESSERA_RETURN_IF_ERROR(root.Finish());
  TESSERA_ASSIGN_OR_RETURN(v1::WorldConfig config, ReadConfig(tables));
  TESSERA_ASSIGN_OR_RETURN(const Geometry geometry,
                           GeometryOf(config.world().geometry(), tables, source));
  TESSERA_RETURN_IF_ERROR(ReadPlacements(tables.placements, geometry, config));
  return config;
}

}  // namespace tessera
