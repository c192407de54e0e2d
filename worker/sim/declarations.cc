#include "worker/sim/declarations.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/geometry/oriented_box.h"
#include "common/status.h"
#include "common/suggest.h"
#include "worker/sim/records.h"

namespace tessera::worker {
namespace {

using internal::SettingDeclaration;
using internal::SettingValue;

constexpr std::size_t kMaxNameLength = 64;

absl::Status Wrong(const char* what, const std::string& name, const std::string& problem) {
  return absl::InvalidArgumentError(absl::StrCat("the game's ", what, " \"", name, "\" ", problem));
}

absl::Status ClaimName(const char* what, const std::string& name, std::vector<std::string>& taken) {
  if (!IsName(name)) return Wrong(what, name, "needs a name of 1 to 64 of A-Z a-z 0-9 _ -");
  if (std::ranges::count(taken, name) > 0) return Wrong(what, name, "is declared twice");
  taken.push_back(name);
  return absl::OkStatus();
}

std::string Show(const SettingValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return absl::StrCat(*integer);
  if (const auto* number = std::get_if<double>(&value)) return absl::StrCat(*number);
  return absl::StrCat("\"", std::get<std::string>(value), "\"");
}

std::string Expectation(const SettingDeclaration& setting) {
  const SettingValue& model = setting.default_value;
  if (std::holds_alternative<bool>(model)) return "true or false";
  if (std::holds_alternative<std::string>(model)) return "text";
  if (setting.min == SettingValue(Range<double>{}.min) &&
      setting.max == SettingValue(Range<double>{}.max)) {
    return "a finite number";
  }
  return absl::StrCat(std::holds_alternative<double>(model) ? "a number" : "a whole number",
                      " from ", Show(setting.min), " to ", Show(setting.max));
}

bool Fits(const SettingDeclaration& setting, const SettingValue& value) {
  if (value.index() != setting.default_value.index()) return false;
  if (std::holds_alternative<bool>(value) || std::holds_alternative<std::string>(value)) {
    return true;
  }
  return value >= setting.min && value <= setting.max;
}

// 60 and 60.0 are the same number, so a number takes the type of `model` if it can.
SettingValue ValueOf(const v1::GameSetting& given, const SettingValue& model) {
  if (given.has_flag()) return given.flag();
  if (given.has_integer()) {
    if (std::holds_alternative<double>(model)) return static_cast<double>(given.integer());
    return given.integer();
  }
  if (given.has_number()) {
    const double number = given.number();
    const bool whole = std::trunc(number) == number && std::abs(number) < 0x1p63;
    if (whole && std::holds_alternative<std::int64_t>(model)) {
      return static_cast<std::int64_t>(number);
    }
    return number;
  }
  return given.text();
}

absl::Status Refuse(const v1::GameSetting& given, const std::string& problem) {
  return absl::InvalidArgumentError(
      absl::StrCat(given.origin(), ": game.", given.key(), ": ", problem));
}

bool IsBox(const Vec3& center, const Vec3& size) {
  return size.x > 0 && size.y > 0 && size.z > 0 &&
         Length(center) + Length(size) / 2 <= kMaxExtentMetres;
}

absl::Status CheckDeck(const Deck& deck) {
  const std::string expectation =
      absl::StrCat("needs a size above 0 on every axis, and to lie within ", kMaxExtentMetres,
                   " m of its carrier");
  std::vector<std::string> names;
  TESSERA_RETURN_IF_ERROR(ClaimName("deck", deck.name, names));
  if (!IsBox(deck.center, deck.size)) return Wrong("deck", deck.name, expectation);
  const OrientedBox whole({.center = deck.center, .size = deck.size});
  for (const Deck::Room& room : deck.rooms) {
    TESSERA_RETURN_IF_ERROR(ClaimName("room", room.name, names));
    if (!IsBox(room.center, room.size)) return Wrong("room", room.name, expectation);
    if (!whole.Encloses(OrientedBox({.center = room.center, .size = room.size}))) {
      return Wrong("room", room.name, "does not fit in its deck");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckOptions(const internal::KindDeclaration& kind) {
  if (!std::isfinite(kind.save_seconds) || kind.save_seconds < 0) {
    return Wrong("kind", kind.name, "needs a finite save_seconds of 0 or more");
  }
  if (std::isnan(kind.cost_weight)) {
    return Wrong("kind", kind.name, "has a cost_weight that is not a number");
  }
  if (std::isnan(kind.extent) || kind.extent < 0 || kind.extent > kMaxExtentMetres) {
    return Wrong("kind", kind.name, absl::StrCat("needs an extent from 0 to ", kMaxExtentMetres));
  }
  if (kind.tick_interval < 1 || kind.tick_interval > kMaxTickInterval) {
    return Wrong("kind", kind.name,
                 absl::StrCat("needs a tick_interval from 1 to ", kMaxTickInterval));
  }
  if (kind.placeless && kind.transient) {
    return Wrong("kind", kind.name, "is placeless, and so cannot be transient");
  }
  return kind.deck ? CheckDeck(*kind.deck) : absl::OkStatus();
}

absl::Status CheckHandlers(const Game::Declarations& game,
                           const internal::MessageDeclaration& message,
                           const std::vector<internal::Handler>& handlers) {
  for (const internal::Handler& handler : handlers) {
    const internal::KindDeclaration& kind = game.kinds[handler.kind];
    if (std::ranges::count(handlers, handler.kind, &internal::Handler::kind) > 1) {
      return Wrong("message", message.name,
                   absl::StrCat("has two handlers for the kind \"", kind.name, "\""));
    }
    if (message.durable && kind.transient) {
      return Wrong(
          "message", message.name,
          absl::StrCat("is durable, so the transient kind \"", kind.name, "\" cannot handle it"));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckWhatIsShown(const Game::Declarations& game) {
  for (const internal::ReplicaDeclaration& replica : game.replicas) {
    const std::string& name = game.kinds[replica.kind].name;
    if (std::ranges::count(game.replicas, replica.kind, &internal::ReplicaDeclaration::kind) > 1) {
      return Wrong("kind", name, "is replicated twice");
    }
    const std::string owner = absl::StrCat("the game's kind \"", name, "\"");
    TESSERA_RETURN_IF_ERROR(CheckRecord(owner, replica.fields));
    TESSERA_RETURN_IF_ERROR(CheckRecord(owner, replica.owner_fields));
  }
  std::vector<std::string> names;
  for (const internal::EventDeclaration& event : game.events) {
    TESSERA_RETURN_IF_ERROR(ClaimName("event", event.name, names));
    TESSERA_RETURN_IF_ERROR(
        CheckRecord(absl::StrCat("the game's event \"", event.name, "\""), event.fields));
  }
  return absl::OkStatus();
}

absl::Status CheckCharacters(const Game::Declarations& game) {
  if (game.players.kinds.empty()) return absl::OkStatus();
  const internal::KindDeclaration& kind = game.kinds[game.players.kinds.back()];
  if (game.players.kinds.size() > 1) {
    return Wrong("kind", kind.name, "is a second kind of character, and there can be only one");
  }
  if (kind.transient || kind.placeless || kind.deck) {
    return Wrong("kind", kind.name,
                 "is that of characters, so it cannot be transient, placeless or a carrier");
  }
  return absl::OkStatus();
}

absl::Status CheckCommandsAndProfiles(const internal::PlayerDeclarations& players) {
  std::vector<std::string> commands;
  for (const internal::CommandDeclaration& command : players.commands) {
    TESSERA_RETURN_IF_ERROR(ClaimName("command", command.name, commands));
    TESSERA_RETURN_IF_ERROR(
        CheckRecord(absl::StrCat("the game's command \"", command.name, "\""), command.fields));
    if (!std::isfinite(command.per_second) || command.per_second <= 0) {
      return Wrong("command", command.name, "needs a finite per_second above 0");
    }
  }
  std::vector<std::string> profiles;
  for (const auto& [name, options] : players.profiles) {
    TESSERA_RETURN_IF_ERROR(ClaimName("profile", name, profiles));
    if (!std::isfinite(options.view_radius) || options.view_radius <= 0) {
      return Wrong("profile", name, "needs a finite view_radius above 0");
    }
    if (options.budget < kMinBudgetBytes || options.budget > kMaxBudgetBytes) {
      return Wrong("profile", name,
                   absl::StrCat("needs a budget from ", kMinBudgetBytes, " to ", kMaxBudgetBytes));
    }
  }
  return absl::OkStatus();
}

}  // namespace

bool IsName(std::string_view name) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  return !name.empty() && name.size() <= kMaxNameLength && std::ranges::all_of(name, allowed);
}

absl::Status CheckDeclarations(const Game::Declarations& game) {
  std::vector<std::string> names;
  for (const internal::KindDeclaration& kind : game.kinds) {
    TESSERA_RETURN_IF_ERROR(ClaimName("kind", kind.name, names));
    TESSERA_RETURN_IF_ERROR(CheckOptions(kind));
  }
  std::vector<std::string> types;
  for (const internal::MessageDeclaration& message : game.messages) {
    TESSERA_RETURN_IF_ERROR(ClaimName("message", message.name, types));
    TESSERA_RETURN_IF_ERROR(CheckHandlers(game, message, message.on_message));
    TESSERA_RETURN_IF_ERROR(CheckHandlers(game, message, message.on_undelivered));
  }
  TESSERA_RETURN_IF_ERROR(CheckWhatIsShown(game));
  TESSERA_RETURN_IF_ERROR(CheckCharacters(game));
  TESSERA_RETURN_IF_ERROR(CheckCommandsAndProfiles(game.players));
  std::vector<std::string> keys;
  for (const SettingDeclaration& setting : game.settings) {
    TESSERA_RETURN_IF_ERROR(ClaimName("setting", setting.key, keys));
    if (!Fits(setting, setting.default_value)) {
      return Wrong("setting", setting.key, "has a default that is not " + Expectation(setting));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckReaches(const Game::Declarations& game, const v1::GridSpec& grid) {
  constexpr double kMostCells = 8;
  if (!grid.unbounded()) return absl::OkStatus();
  const v1::Vector& cell = grid.cell_size();
  const double limit = kMostCells * std::min({cell.x(), cell.y(), cell.z()});
  for (const internal::KindDeclaration& kind : game.kinds) {
    const double deck = kind.deck ? Length(kind.deck->center) + Length(kind.deck->size) / 2 : 0;
    if (std::max(kind.extent, deck) <= limit) continue;
    return Wrong("kind", kind.name,
                 absl::StrCat("reaches further than ", kMostCells, " cells of the unbounded grid (",
                              limit, " m), by its extent or deck; make the cells larger"));
  }
  return absl::OkStatus();
}

absl::Status ApplySettings(const Game::Declarations& game, const v1::WorldSpec& world) {
  std::vector<std::string> keys;
  std::vector<SettingValue> values;
  for (const SettingDeclaration& setting : game.settings) {
    keys.push_back(setting.key);
    values.push_back(setting.default_value);
  }
  for (const v1::GameSetting& given : world.game()) {
    const std::size_t index = std::ranges::find(keys, given.key()) - keys.begin();
    if (index == keys.size()) {
      return Refuse(given, "the game has no such setting" + DidYouMean(given.key(), keys));
    }
    const SettingDeclaration& setting = game.settings[index];
    values[index] = ValueOf(given, setting.default_value);
    if (!Fits(setting, values[index])) {
      return Refuse(
          given, absl::StrCat("expected ", Expectation(setting), ", found ", Show(values[index])));
    }
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    game.settings[index].assign(values[index]);
  }
  return absl::OkStatus();
}

}  // namespace tessera::worker
