#include "worker/players/players.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "common/prefetch.h"
#include "common/region.h"
#include "common/vectors.h"
#include "worker/players/attachment.h"
#include "worker/players/commands.h"
#include "worker/sim/game_code_scope.h"
#include "worker/sim/records.h"

namespace tessera::worker {
namespace {

// A viewpoint that follows an entity moves in steps of this many metres, to spare most reports.
constexpr double kFollowingStep = 0.5;
// A generation is lost only with a fenced worker, so one that is numbered by the count of fences
// is above all that the store never heard of. The tick would not do: it goes back when every
// process crashes.
constexpr std::uint64_t kGenerationsOfFence = 16;

std::uint64_t TicksIn(double seconds, double tick_hz) {
  return static_cast<std::uint64_t>(std::ceil(seconds * tick_hz));
}

v1::Ending EndingOf(CloseReason reason) {
  v1::Ending ending;
  ending.set_reason(Raw(reason));
  return ending;
}

// Returns false, for an offer that no longer stands.
bool Refuse(Line& line, const v1::Offer& offer, const v1::Ending& ending) {
  line.End(offer.link(), ending);
  return false;
}

// Each step from an entity to the parts of its session is a cache miss. These loops are short
// enough for those of many characters to overlap.
void PrefetchSessions(const std::vector<Resident>& characters) {
  std::vector<const v1::Character*> facts;
  facts.reserve(characters.size());
  for (const Resident& character : characters) facts.push_back(&CharacterOf(character));
  std::vector<const v1::Session*> sessions;
  sessions.reserve(facts.size());
  for (const v1::Character* character : facts) sessions.push_back(&character->session());
  for (std::size_t index = 0; index < sessions.size(); ++index) {
    PrefetchAhead(sessions, index);
    __builtin_prefetch(&sessions[index]->lineage());
    __builtin_prefetch(&sessions[index]->settings());
    __builtin_prefetch(&sessions[index]->viewpoint());
  }
}

}  // namespace

Players::Players(const Characters::Parts& parts, double tick_hz, double linger_seconds)
    : parts_(parts),
      linger_ticks_(TicksIn(linger_seconds, tick_hz)),
      patience_ticks_(TicksIn(std::max(linger_seconds, kGatewayPatienceSeconds), tick_hz)) {}

void Players::OnRestored(OpenContainer& container) {
  container.contents.ForEachTable([](Table& table) {
    for (std::uint32_t row = 0; row < table.size(); ++row) {
      const Resident resident{&table, row};
      if (!CharacterOf(resident).has_session()) continue;
      NoteRestored(EditSession(resident), table.hops()[row]);
    }
  });
}

void Players::BeginTick(Tick tick, Surroundings& surroundings) {
  tick_ = tick;
  warming_portals_.clear();
  for (auto& [gateway, line] : lines_) {
    for (const auto& disowning : std::exchange(line.disowned, {})) Disown(gateway, disowning);
    for (const auto& warmed : std::exchange(line.warmed, {})) NoteWarmed(gateway, warmed);
    for (auto offer = line.offers.begin(); offer != line.offers.end();) {
      const bool stands = Consider(gateway, line, offer->second, surroundings);
      offer = stands ? std::next(offer) : line.offers.erase(offer);
    }
  }
  present_ = characters_.List();
  std::vector<Resident> residents;
  residents.reserve(present_.size());
  for (const EntityId id : present_) residents.push_back(*parts_.residents.Find(id));
  PrefetchSessions(residents);
  for (const EntityId id : present_) Review(id, surroundings);
  TakeCommands();
}

void Players::Disown(std::uint64_t gateway, const v1::Disowning& disowning) {
  const std::optional<Resident> character = parts_.residents.Find(EntityId{disowning.character()});
  if (!character || !IsLinked(SessionOf(*character), gateway, disowning.link())) return;
  if (!disowning.patient()) EditSession(*character).clear_gateway();
  EditSession(*character).clear_link();
}

void Players::OnPassage(const Resident& resident, EntityId holder) const {
  if (!SessionOf(resident).opened()) return;
  v1::Passage& passage = *EditSession(resident).mutable_passage();
  passage.set_holder(Raw(holder));
  passage.set_tick(Raw(tick_));
}

void Players::NoteWarmed(std::uint64_t gateway, const v1::Warmed& warmed) {
  const std::optional<Resident> character = parts_.residents.Find(EntityId{warmed.character()});
  if (!character || !IsLinked(SessionOf(*character), gateway, warmed.link())) return;
  if (SessionOf(*character).passage().tick() == warmed.passage_tick()) {
    EditSession(*character).clear_passage();
  }
}

bool Players::Consider(std::uint64_t gateway, Line& line, const v1::Offer& offer,
                       Surroundings& surroundings) {
  const EntityId id = CharacterId(offer.character());
  const bool has_characters = !parts_.game.players.kinds.empty();
  if (has_characters && !characters_.Find(id)) {
    if (offer.want_home()) surroundings.WantHere(HomeContainerOf(id));
    characters_.CreateIfMissing(offer.character(), tick_);
  }
  const std::optional<Resident> character = characters_.Find(id);
  if (!character && (has_characters || !offer.want_home() || offer.established())) return true;
  // Two names can have one id, though hardly by chance.
  if (!character || !has_characters || character->kind() == nullptr ||
      CharacterOf(*character).name() != offer.character()) {
    return Refuse(line, offer, EndingOf(CloseReason::kUnavailable));
  }
  return Answer(gateway, line, offer, *character);
}

bool Players::Answer(std::uint64_t gateway, Line& line, const v1::Offer& offer,
                     const Resident& character) {
  const v1::Character& facts = CharacterOf(character);
  switch (Judge(facts, gateway, offer)) {
    case Verdict::kAttached:
      return true;
    case Verdict::kOutranked:
      // Ticks rise through a worker's crash, which therefore does not change who is the later.
      line.Counter(offer, std::max(facts.ordinal() + 1, Raw(tick_)));
      return false;
    case Verdict::kReplaced:
      return Refuse(line, offer, EndingOf(CloseReason::kReplaced));
    case Verdict::kEnded:
      return Refuse(line, offer, facts.ended());
    case Verdict::kUnknown:
      return Refuse(line, offer, EndingOf(CloseReason::kExpired));
    case Verdict::kDisplace:
      End(EditSession(character), CloseReason::kReplaced);
      return true;
    case Verdict::kResume:
      if (Line* old = LineOf(lines_, facts.session())) {
        old->End(facts.session().link(), EndingOf(CloseReason::kReplaced));
      }
      break;
    case Verdict::kBegin:
      character.EditTraits().clear_teleport();
      break;
  }
  Attach(EditCharacter(character), gateway, offer);
  return true;
}

void Players::ReviewLink(const Resident& character) {
  const v1::Session& session = SessionOf(character);
  const Line* line = LineOf(lines_, session);
  // A gateway cannot disown a session that has yet to be reported, but it withdraws its offer.
  if (line != nullptr && (session.opened() || line->offers.contains(session.link()))) {
    if (session.alone_since() != 0) EditSession(character).clear_alone_since();
    return;
  }
  if (session.alone_since() == 0) EditSession(character).set_alone_since(Raw(tick_));
  const std::uint64_t limit = session.gateway() == 0 ? linger_ticks_ : patience_ticks_;
  if (Raw(tick_) >= session.alone_since() + limit) {
    End(EditSession(character), CloseReason::kExpired);
  }
}

void Players::Review(EntityId id, Surroundings& surroundings) {
  const Resident character = *parts_.residents.Find(id);
  const ContainerKey container = character.container();
  const bool at_home = IsHome(container);
  const bool has_session = CharacterOf(character).has_session();
  // Even if the game has it sleep, or its kind keeps nothing loaded.
  if (IsOnDemand(container) && (has_session || !at_home)) surroundings.Want(container);
  if (!has_session) return;

  const v1::Session& session = SessionOf(character);
  if (session.lineage().generation() == 0) {
    EditSession(character).mutable_lineage()->set_generation(
        std::max(fences_ * kGenerationsOfFence, session.lineage().previous()) + 1);
  }
  if (session.has_next_settings()) {
    *EditSession(character).mutable_settings() = session.next_settings();
    EditSession(character).clear_next_settings();
  }
  if (session.has_passage()) warming_portals_.insert(EntityId{session.passage().holder()});
  ReviewLink(character);
  Agenda& agenda = agendas_[&character.floor()];
  if (session.has_ending()) {
    closing_.push_back(id);
    if (!session.opened()) return;
    agenda.closed.push_back(id);
  } else if (!at_home) {
    agenda.sessions.push_back(id);
    if (session.opened()) return;
    EditSession(character).set_opened(true);
    agenda.opened.push_back(id);
  } else if (session.bound()) {
    characters_.Enter(character, surroundings);
  } else if (!CharacterOf(character).newborn()) {
    agenda.logins.push_back(id);
  }
  // So that the game's hooks can find it.
  parts_.sleepers.Wake(id);
}

void Players::TakeCommands() {
  absl::btree_map<EntityId, std::vector<internal::ArrivedCommand>> arrived;
  for (auto& [gateway, line] : lines_) {
    for (const v1::Commands& commands : std::exchange(line.commands, {})) {
      const EntityId id{commands.character()};
      const std::optional<Resident> character = parts_.residents.FindLiving(id);
      if (!character || character->table->hops()[character->row] != commands.hops() ||
          !IsLinked(SessionOf(*character), gateway, commands.link())) {
        continue;
      }
      const GameCodeScope check(parts_.host, character->container());
      Admit(parts_.game.players.commands, commands, EditSession(*character), arrived[id],
            line.fates);
    }
  }
  for (auto& [id, commands] : arrived) {
    if (commands.empty()) continue;
    Agenda& agenda = agendas_[&parts_.residents.Find(id)->floor()];
    std::ranges::move(commands, std::back_inserter(agenda.commands));
    parts_.sleepers.Wake(id);
  }
}

internal::PlayerRuntime& Players::CallsOn(const Floor& floor) {
  calls_.TurnTo(floor);
  return calls_;
}

void Players::RunHooks(const Floor& floor, Container& view) {
  const auto found = agendas_.find(&floor);
  if (found == agendas_.end()) return;
  const Agenda& agenda = found->second;
  const internal::PlayerDeclarations& hooks = parts_.game.players;
  internal::PlayerRuntime& calls = CallsOn(floor);
  for (const EntityId id : agenda.logins) characters_.ChoosePlace(*parts_.residents.Find(id), view);
  for (const EntityId id : agenda.closed) {
    const auto reason = SessionOf(*parts_.residents.Find(id)).ending().reason();
    if (hooks.closed) hooks.closed(view, Session(calls, id), static_cast<CloseReason>(reason));
  }
  for (const EntityId id : agenda.opened) {
    if (hooks.opened) hooks.opened(view, Session(calls, id));
  }
}

void Players::EndTick() {
  for (const EntityId id : present_) {
    const Resident character = *parts_.residents.Find(id);
    if (!CharacterOf(character).has_session()) {
      characters_.Retire(character, tick_);
    } else if (SessionOf(character).opened()) {
      Report(character);
    }
  }
  // They retire in the next tick, unless a login that has been waiting takes them first.
  for (const EntityId id : std::exchange(closing_, {})) Close(*parts_.residents.Find(id));
  agendas_.clear();
}

void Players::KeepUpViewpoint(const Resident& character) {
  const v1::Session& session = SessionOf(character);
  const auto followed = parts_.residents.FindLiving(EntityId{session.followed()});
  if (!followed || ScopeOf(followed->container()) != ScopeOf(character.container())) return;
  const Vec3 position = followed->WorldPosition();
  const bool is_near =
      session.has_viewpoint() && Length(position - ToVec3(session.viewpoint())) < kFollowingStep;
  if (!is_near && IsFinite(position)) Assign(position, *EditSession(character).mutable_viewpoint());
}

void Players::Report(const Resident& character) {
  KeepUpViewpoint(character);
  const v1::Session& session = SessionOf(character);
  Line* line = LineOf(lines_, session);
  if (line == nullptr) return;
  possession_.Clear();
  if (const auto owned = parts_.residents.FindLiving(EntityId{session.settings().controlled()})) {
    const std::size_t kind = owned->table->key().slot;
    possession_.set_entity(Raw(owned->id()));
    possession_.set_kind(kind);
    const auto& replicas = parts_.game.replicas;
    const auto replica = std::ranges::find(replicas, kind, &internal::ReplicaDeclaration::kind);
    if (replica != replicas.end()) {
      PackRecord(replica->owner_fields, owned->table->StateAt(owned->row),
                 *possession_.mutable_record());
    }
  }
  const Vec3 carrier = parts_.residents.OutermostCarrierOf(character).WorldPosition();
  const double to_see_carrier = RadiusToSeeCarrier(Length(carrier - character.WorldPosition()));
  line->Update(character, std::max(session.settings().view_radius(), to_see_carrier), possession_,
               tick_);
}

void Players::Close(const Resident& character) {
  v1::Character& facts = EditCharacter(character);
  if (Line* line = LineOf(lines_, facts.session())) {
    line->End(facts.session().link(), facts.session().ending());
  }
  *facts.mutable_ended() = facts.session().ending();
  facts.clear_session();
  // A login that is called off must not arrive after all.
  if (IsHome(character.container())) character.EditTraits().clear_teleport();
}

}  // namespace tessera::worker
