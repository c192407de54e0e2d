#include "cli/world.h"

#include "absl/strings/str_format.h"
#include "cli/render.h"
#include "common/config/world_file.h"
#include "common/geometry/geometry.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

absl::Status CheckWorld(const WorldChoice& world, Console console) {
  TESSERA_ASSIGN_OR_RETURN(const v1::WorldConfig config, LoadWorld(world));
  const v1::WorldSpec& spec = config.world();
  TESSERA_ASSIGN_OR_RETURN(const Geometry geometry, Geometry::Create(spec.geometry()));

  JsonWriter json;
  json.BeginObject().Key("world").String(spec.name());
  json.Key("containers").Integer(geometry.size());
  json.Key("tickHz").Number(spec.tick_hz());
  json.Key("policy").String(config.planner().policy());
  const std::string containers =
      Counted(geometry.size(), "container") +
      (spec.geometry().grid().unbounded() ? " and an unbounded grid" : "");
  return console.Report(
      absl::StrFormat("%s is valid: %s at %g Hz, placed by the %s policy.\n", spec.name(),
                      containers, spec.tick_hz(), config.planner().policy()),
      json);
}

}  // namespace

absl::StatusOr<v1::WorldConfig> LoadWorld(const WorldChoice& world) {
  absl::StatusOr<v1::WorldConfig> config =
      world.file.empty() ? ParseWorldFile(kDefaultWorld, "the default world", world.overrides)
                         : LoadWorldFile(world.file, world.overrides);
  if (!config.ok()) return absl::InvalidArgumentError(config.status().message());
  return config;
}

void AddOverrides(Subcommand& command, std::vector<std::string>& overrides) {
  command.Option("--set KEY=VALUE", Each(overrides),
                 "Override a key of the world file; may be repeated");
}

void AddCheckCommand(Subcommand& root) {
  Subcommand& command = root.Add("check", "Check a world file without running it");
  auto& world = command.Keep<WorldChoice>();
  command.Positional("WORLD", Text(world.file), "A world file").Offers(Offer::kFiles);
  AddOverrides(command, world.overrides);
  command.Example("tessera check world.toml", "Find mistakes before `tessera up` does");
  command.Runs([&world](const Context& context) { return CheckWorld(world, context.console); });
}

}  // namespace tessera::cli
