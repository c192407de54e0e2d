#include "examples/caravans/chronicle.h"

#include <algorithm>
#include <string>
#include <utility>

#include "tessera/roleplay.h"

namespace caravans {
namespace {

namespace roleplay = tessera::roleplay;
using roleplay::Record;
using tessera::Container;

constexpr roleplay::Calendar kCalendar;
constexpr double kSecondsBetweenEntries = 5;
// An adventurer is in a town within this distance of its centre.
constexpr double kOutskirts = 50;
constexpr const char* kWorld = "Caravans";
constexpr const char* kHero = "hero";

std::string RegionOf(const tessera::Vec3& position) {
  if (position.x < kMapSize.x / 3) return "the West";
  return position.x < kMapSize.x * 2 / 3 ? "the Plains" : "the East";
}

// Some towns share a name.
std::string TitleOf(const Town& town) { return town.name + " (" + town.id + ")"; }

roleplay::Path PathOf(const Town& town) { return {kWorld, RegionOf(town.position), TitleOf(town)}; }

double SecondsSince(tessera::Tick tick, const Container& container) {
  return static_cast<double>(Raw(container.tick()) - Raw(tick)) * container.dt();
}

void AddTimePlayed(const Container& container, Adventurer& adventurer, Record& record) {
  // Any more passed while nobody was simulating it, as after a crash.
  const double seconds =
      std::min(SecondsSince(adventurer.chronicled_at, container), 2 * kSecondsBetweenEntries);
  const double walked = std::min<double>(adventurer.unchronicled_seconds_walked, seconds);
  kCalendar.Travel(record, walked);
  kCalendar.Play(record, seconds - walked);
  adventurer.chronicled_at = container.tick();
  adventurer.unchronicled_seconds_walked = 0;
}

// Lets `write` change the record, and shows the player the result. A record that this build cannot
// read is left as it is.
void Amend(Container& container, Chronicle::Subject adventurer, const auto& write) {
  std::optional<Record> record = roleplay::Load(container, adventurer.id);
  if (!record) return;
  if (!container.is_placeless()) AddTimePlayed(container, adventurer.state, *record);
  write(*record);
  const roleplay::v1::Date date = record->date();
  if (!roleplay::Store(container, adventurer.id, *std::move(record))) return;
  adventurer.state.day = date.year() * kCalendar.days_in_year + date.day();
  adventurer.state.hour = static_cast<std::uint8_t>(date.hour());
}

roleplay::v1::Member& HeroOf(Record& record) { return roleplay::JoinParty(record, kHero); }

void SendTo(const Town& town, Adventurer& adventurer, Record& record) {
  roleplay::SetObjective(record, "reach-" + town.id, "Go to " + town.name);
  roleplay::LearnOf(record, PathOf(town));
  adventurer.objective = Padded<TownName>(town.name);
  adventurer.objective_x = static_cast<float>(town.position.x);
  adventurer.objective_z = static_cast<float>(town.position.z);
}

void Begin(std::string_view name, Record& record) {
  record.mutable_date()->set_hour(kCalendar.dawn);
  roleplay::v1::Member& hero = HeroOf(record);
  hero.set_name(roleplay::Excerpt(name, tessera::kMaxTicketNameBytes));
  hero.set_mood("eager");
  (*hero.mutable_armour())["feet"] = "walking boots";
  roleplay::AddToStory(record, {"set-out", "Set out with news to sell, and no gold."});
}

void Enter(const Town& town, Adventurer& adventurer, Record& record) {
  if (!roleplay::HasVisited(record, PathOf(town))) {
    (*HeroOf(record).mutable_stats())["towns_visited"] = ++adventurer.towns_visited;
  }
  roleplay::GoTo(record, PathOf(town));
}

void NoteJourney(const Town& town, Record& record) {
  if (roleplay::TimesDone(record, "journey") == 0) {
    roleplay::AddToStory(record, {"first-journey", "Came to " + town.name + "."});
  }
  roleplay::NoteDeed(record, "journey", roleplay::v1::DEED_KIND_JOURNEY);
  HeroOf(record).set_mood("weary");
}

}  // namespace

Chronicle::Chronicle(tessera::Game& game, const Atlas& atlas)
    : atlas_(atlas), arrived_(game.AddEvent<Arrived>("arrived", {{"town", &Arrived::town}})) {}

void Chronicle::Resume(Container& container, Subject adventurer, std::string_view name) const {
  adventurer.state.chronicled_at = container.tick();
  Amend(container, adventurer, [&](Record& record) {
    if (record.has_objective()) return;
    Begin(name, record);
    roleplay::GoTo(record, {kWorld, RegionOf(adventurer.position)});
    SendTo(atlas_.towns()[adventurer.state.destination], adventurer.state, record);
  });
}

void Chronicle::CatchUp(Container& container, Subject adventurer) {
  Amend(container, adventurer, [](Record&) {});
}

void Chronicle::LookAround(Container& ground, Subject adventurer, tessera::Session session) const {
  Adventurer& state = adventurer.state;
  const TownIndex town = atlas_.Nearest(adventurer.position, kOutskirts);
  const bool has_arrived = std::exchange(state.town, town) != town && town != kNoTown;
  if (!has_arrived && SecondsSince(state.chronicled_at, ground) < kSecondsBetweenEntries) return;
  if (has_arrived) session.Send(arrived_, {Padded<TownName>(atlas_.towns()[town].name)});

  Amend(ground, adventurer, [&](Record& record) {
    if (town == kNoTown) {
      roleplay::GoTo(record, {kWorld, RegionOf(adventurer.position)});
      return;
    }
    Enter(atlas_.towns()[town], state, record);
    if (town != state.destination) return;
    NoteJourney(atlas_.towns()[town], record);
    tessera::Random random = ground.RandomFor(adventurer.id);
    state.destination = atlas_.NextAfter(town, random);
    SendTo(atlas_.towns()[state.destination], state, record);
  });
}

void Chronicle::Sleep(Container& ground, Subject adventurer) {
  Amend(ground, adventurer, [](Record& record) {
    kCalendar.Sleep(record);
    HeroOf(record).set_mood("rested");
    roleplay::NoteLocalEvent(record, {"slept", "Slept on the way."});
  });
}

void Chronicle::NotePaid(Container& container, Subject adventurer, std::uint32_t gold) {
  Amend(container, adventurer, [&](Record& record) {
    roleplay::NoteDeed(record, "was-paid", roleplay::v1::DEED_KIND_CONVERSATION);
    (*HeroOf(record).mutable_skills())["bargaining"] = roleplay::TimesDone(record, "was-paid") / 10;
    roleplay::NoteDynamicEvent(record, {.id = "was-paid", .value = gold});
  });
}

void Chronicle::NoteGift(Container& container, Subject adventurer, std::uint32_t gold) {
  Amend(container, adventurer, [&](Record& record) {
    roleplay::NoteDeed(record, "gave", roleplay::v1::DEED_KIND_ITEM);
    roleplay::NoteDynamicEvent(record, {.id = "gave", .value = gold});
  });
}

}  // namespace caravans
