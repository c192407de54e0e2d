#include "examples/caravans/players.h"

#include <algorithm>
#include <cmath>

#include "tessera/roleplay.h"

namespace caravans {
namespace {

using tessera::Container;
using tessera::Entity;
using tessera::Session;
using tessera::Vec3;

// Newcomers start along the edge of the container "atlanta", so that a seam is a few steps away
// and a thousand of them are not all in sight of each other.
constexpr const char* kFirstTown = "ATL";
constexpr double kTownEdge = 200;
constexpr double kFarthestFromEdge = 40;
// A client that scales its direction to 1 in floats may go a little over.
constexpr float kLongestDirection = 1.001F;

Vec3 DrawStart(tessera::Random random) {
  const double along = random.Uniform(-kTownEdge, kTownEdge);
  const double side = random.Chance(0.5) ? 1 : -1;
  const double across = side * (kTownEdge + random.Uniform(-kFarthestFromEdge, kFarthestFromEdge));
  return random.Chance(0.5) ? Vec3{along, 0, across} : Vec3{across, 0, along};
}

void Steer(Adventurer& adventurer, const Vec3& direction) {
  adventurer.velocity_x = static_cast<float>(direction.x * kAdventurerMetresPerSecond);
  adventurer.velocity_z = static_cast<float>(direction.z * kAdventurerMetresPerSecond);
  if (Length(direction) > 0) adventurer.yaw_degrees = static_cast<float>(YawDegrees(direction));
}

}  // namespace

Players::Players(tessera::Game& game, const Atlas& atlas, const Trade& trade)
    : atlas_(atlas),
      adventurers_(AddAdventurers(game)),
      chronicle_(game, atlas),
      dealings_(game, adventurers_, trade),
      walk_(game.AddCommand<Walk>(
          "walk",
          {.fields = {{"x", &Walk::x}, {"z", &Walk::z}},
           .check =
               [](const Walk& walk) { return std::hypot(walk.x, walk.z) <= kLongestDirection; },
           .coalesce = true})),
      say_(game.AddCommand<Say>("say", {.fields = {{"text", &Say::text}}, .per_second = 2})),
      sleep_(game.AddCommand<Sleep>("sleep", {.per_second = 1})),
      travel_(game.AddCommand<Travel>("travel", {.fields = {{"town", &Travel::town}},
                                                 .per_second = 1,
                                                 .check =
                                                     [&atlas](const Travel& travel) {
                                                       return travel.town < atlas.towns().size();
                                                     }})),
      said_(game.AddEvent<Said>(
          "said", {{"speaker", &Said::speaker}, {"name", &Said::name}, {"text", &Said::text}})) {
  HandleSessions(game);
}

void Players::HandleSessions(tessera::Game& game) const {
  game.AddCharacters(adventurers_, [this](Container& home, tessera::Login<Adventurer> login) {
    if (login.first) Create(home, login);
  });
  game.OnSessionOpened([this](Container& container, Session session) {
    session.Control(session.character());
    session.Follow(session.character());
    if (const auto adventurer = container.Find(adventurers_, session.character())) {
      chronicle_.Resume(container, *adventurer, session.name());
    }
  });
  game.OnSessionClosed([this](Container& container, Session session, tessera::CloseReason) {
    if (const auto adventurer = container.Find(adventurers_, session.character())) {
      Steer(adventurer->state, {});
      Chronicle::CatchUp(container, *adventurer);
    }
  });
}

void Players::Create(Container& home, const tessera::Login<Adventurer>& login) const {
  login.state.name = Padded<Name>(tessera::roleplay::Excerpt(login.name, sizeof(Name)));
  login.state.destination = atlas_.Find(kFirstTown);
  login.place.position =
      atlas_.PositionOf(login.state.destination) + DrawStart(home.RandomFor(login.character));
}

void Players::Tick(Container& ground) const {
  const tessera::EntityRange<Adventurer> adventurers = ground.Entities(adventurers_);
  if (adventurers.empty()) return;
  Obey(ground);
  dealings_.Tick(ground);
  for (const Entity<Adventurer> adventurer : adventurers) Move(ground, adventurer);
}

void Players::Obey(Container& ground) const {
  for (const auto& walk : ground.Commands(walk_)) {
    if (const auto walker = ground.Find(adventurers_, walk.character)) {
      Steer(walker->state, {walk.body.x, 0, walk.body.z});
    }
  }
  for (const auto& say : ground.Commands(say_)) {
    if (const auto speaker = ground.Find(adventurers_, say.character)) {
      ground.Emit(said_, speaker->position, {speaker->id, speaker->state.name, say.body.text});
    }
  }
  for (const auto& sleep : ground.Commands(sleep_)) {
    if (const auto sleeper = ground.Find(adventurers_, sleep.character)) {
      Chronicle::Sleep(ground, *sleeper);
    }
  }
  for (const auto& travel : ground.Commands(travel_)) {
    ground.Teleport(travel.character, {.position = atlas_.PositionOf(travel.body.town)});
  }
}

void Players::Move(Container& ground, Entity<Adventurer> adventurer) const {
  auto& [id, position, state] = adventurer;
  if (state.velocity_x != 0 || state.velocity_z != 0) {
    position.x = std::clamp(position.x + state.velocity_x * ground.dt(), 0.0, kMapSize.x);
    position.z = std::clamp(position.z + state.velocity_z * ground.dt(), 0.0, kMapSize.z);
    state.unchronicled_seconds_walked += static_cast<float>(ground.dt());
  }
  // The rest is done once a second, and adventurers take turns.
  const auto ticks_in_second = static_cast<std::uint64_t>(std::ceil(1 / ground.dt()));
  if ((Raw(ground.tick()) + Raw(id)) % ticks_in_second != 0) return;
  const std::optional<Session> session = ground.SessionOf(id);
  if (!session) return;
  if (!session->is_connected()) Steer(state, {});
  chronicle_.LookAround(ground, adventurer, *session);
}

}  // namespace caravans
