#include "worker/players/session_calls.h"

#include <algorithm>
#include <string>

#include "common/vectors.h"
#include "worker/players/attachment.h"
#include "worker/players/characters.h"
#include "worker/players/commands.h"
#include "worker/sim/records.h"

namespace tessera::worker {
namespace {

v1::SessionSettings& EditNextSettings(const Resident& character) {
  v1::Session& session = EditSession(character);
  if (!session.has_next_settings()) *session.mutable_next_settings() = session.settings();
  return *session.mutable_next_settings();
}

}  // namespace

Line* LineOf(Lines& lines, const v1::Session& session) {
  const auto found = lines.find(session.gateway());
  return session.link() == 0 || found == lines.end() ? nullptr : &found->second;
}

std::optional<Resident> SessionCalls::FindOwn(EntityId id) const {
  const std::optional<Resident> found = IsCharacter(id) ? residents_.FindLiving(id) : std::nullopt;
  return found && &found->floor() == floor_ ? found : std::nullopt;
}

std::optional<Resident> SessionCalls::FindPlaying(EntityId id) const {
  const std::optional<Resident> own = FindOwn(id);
  return own && SessionOf(*own).opened() ? own : std::nullopt;
}

std::span<const EntityId> SessionCalls::Sessions() {
  const auto found = agendas_.find(floor_);
  if (found == agendas_.end()) return {};
  return found->second.sessions;
}

std::span<const internal::ArrivedCommand> SessionCalls::Commands() {
  const auto found = agendas_.find(floor_);
  if (found == agendas_.end()) return {};
  return found->second.commands;
}

void SessionCalls::Reject(EntityId character, std::uint64_t sequence, Rejection reason) {
  if (const auto own = FindPlaying(character)) NoteRejected(EditSession(*own), sequence, reason);
}

internal::SessionFacts SessionCalls::FactsOf(EntityId character) {
  const std::optional<Resident> own = FindPlaying(character);
  if (!own) return {};
  const v1::Session& session = SessionOf(*own);
  return {.name = CharacterOf(*own).name(),
          .role = session.role(),
          .kind = static_cast<SessionKind>(session.kind()),
          .connected = session.alone_since() == 0,
          .warming = session.has_passage(),
          .controlled = EntityId{session.settings().controlled()},
          .profile = session.settings().profile(),
          .budget = session.settings().budget()};
}

void SessionCalls::Control(EntityId character, EntityId id) {
  if (const auto own = FindPlaying(character)) EditNextSettings(*own).set_controlled(Raw(id));
}

void SessionCalls::SetProfile(EntityId character, std::size_t profile) {
  const std::optional<Resident> own = FindPlaying(character);
  if (!own) return;
  const auto& [name, options] = game_.players.profiles[profile];
  v1::SessionSettings& settings = EditNextSettings(*own);
  settings.set_profile(name);
  settings.set_view_radius(options.view_radius);
  settings.set_budget(options.budget);
}

void SessionCalls::SetBudget(EntityId character, std::size_t bytes) {
  if (const auto own = FindPlaying(character)) {
    EditNextSettings(*own).set_budget(std::clamp(bytes, kMinBudgetBytes, kMaxBudgetBytes));
  }
}

void SessionCalls::Kick(EntityId character, std::uint32_t code) {
  if (const auto own = FindPlaying(character)) End(EditSession(*own), CloseReason::kKicked, code);
}

void SessionCalls::Place(EntityId character, const Vec3& position) {
  const std::optional<Resident> own = FindPlaying(character);
  if (!own || !IsFinite(position)) return;
  v1::Session& session = EditSession(*own);
  session.clear_followed();
  Assign(floor_->ToWorld(position), *session.mutable_viewpoint());
}

void SessionCalls::Follow(EntityId character, EntityId id) {
  const std::optional<Resident> own = FindPlaying(character);
  if (!own) return;
  EditSession(*own).set_followed(Raw(id));
  if (id == EntityId{}) EditSession(*own).clear_viewpoint();
}

void SessionCalls::Tell(EntityId character, std::size_t event, const void* body) {
  const std::optional<Resident> own = FindPlaying(character);
  Line* line = own ? LineOf(lines_, SessionOf(*own)) : nullptr;
  if (line == nullptr) return;
  v1::SessionReport& report = line->ReportOn(SessionOf(*own).link());
  if (report.events_size() == kMaxEventsPerTick) return;
  v1::SessionEvent& told = *report.add_events();
  told.set_type(event);
  PackRecord(game_.events[event].fields, body, *told.mutable_record());
}

std::optional<internal::StoredRecord> SessionCalls::RecordOf(EntityId character) {
  const std::optional<Resident> own = FindOwn(character);
  if (!own) return std::nullopt;
  const v1::CharacterRecord& record = CharacterOf(*own).record();
  return internal::StoredRecord{record.type(), record.version(), record.data()};
}

bool SessionCalls::SetRecord(EntityId character, const internal::StoredRecord& record) {
  const std::optional<Resident> own = FindOwn(character);
  const bool fits = !record.type.empty() && record.type.size() <= kMaxTicketNameBytes &&
                    record.data.size() <= kMaxCharacterRecordBytes;
  if (!own || !fits) return false;
  v1::CharacterRecord& kept = *EditCharacter(*own).mutable_record();
  kept.set_type(std::string(record.type));
  kept.set_version(record.version);
  kept.set_data(std::string(record.data));
  return true;
}

}  // namespace tessera::worker
