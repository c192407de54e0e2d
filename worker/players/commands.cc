#include "worker/players/commands.h"

#include <algorithm>
#include <string>
#include <utility>

#include "worker/players/attachment.h"
#include "worker/sim/records.h"

namespace tessera::worker {
namespace {

Rejection Unpack(std::span<const internal::CommandDeclaration> types, const v1::Command& command,
                 std::string& body) {
  if (command.rejection() != 0) return static_cast<Rejection>(command.rejection());
  if (command.type() >= types.size()) return Rejection::kUnknownType;
  const internal::CommandDeclaration& type = types[command.type()];
  body = type.default_body;
  if (!UnpackRecord(type.fields, command.record(), body.data())) return Rejection::kBadValue;
  return !type.check || type.check(body.data()) ? Rejection::kNone : Rejection::kCheck;
}

auto FirstFrom(v1::Session& session, std::uint64_t sequence) {
  return std::ranges::lower_bound(*session.mutable_rejected(), sequence, {},
                                  &v1::RejectedCommand::sequence);
}

// A client cannot send a command until it has heard the fate of those this far before it.
void ForgetOldRejections(v1::Session& session) {
  if (session.rejected().empty() || session.last_sequence() < kMaxUnsettledCommands) return;
  const auto kept = FirstFrom(session, session.last_sequence() - kMaxUnsettledCommands + 1);
  session.mutable_rejected()->erase(session.rejected().begin(), kept);
}

// A gap before the next command is what a gateway saw settled, and a rollback has undone. A client
// that resumes elsewhere may not have heard of those.
void RejectUndone(v1::Session& session, std::uint64_t next) {
  const std::uint64_t gap = std::min(next - session.last_sequence() - 1, kMaxUnsettledCommands);
  for (std::uint64_t sequence = next - gap; sequence < next; ++sequence) {
    NoteRejected(session, sequence, Rejection::kRolledBack);
  }
}

// Takes out the older command of this one's type, if there is one.
void Coalesce(const v1::Command& newer, std::vector<internal::ArrivedCommand>& arrived,
              std::vector<Fate>& fates) {
  const auto older = std::ranges::find(arrived, newer.type(), &internal::ArrivedCommand::type);
  if (older == arrived.end()) return;
  const auto is_older = [&](const Fate& fate) {
    return fate.link == fates.back().link && fate.sequence == older->sequence &&
           fate.type == older->type;
  };
  std::find_if(fates.rbegin(), fates.rend(), is_older)->reason = diagnostics::Reason::kCoalesced;
  arrived.erase(older);
}

}  // namespace

void Admit(std::span<const internal::CommandDeclaration> types, const v1::Commands& commands,
           v1::Session& session, std::vector<internal::ArrivedCommand>& arrived,
           std::vector<Fate>& fates) {
  for (const v1::Command& command : commands.commands()) {
    if (session.has_ending()) break;
    Fate& fate = fates.emplace_back(Fate{commands.link(), command.sequence()});
    if (command.sequence() <= session.last_sequence()) {
      fate.reason = diagnostics::Reason::kStaleRevision;
      continue;
    }
    RejectUndone(session, command.sequence());
    session.set_last_sequence(command.sequence());
    std::string body;
    if (command.logout()) {
      End(session, CloseReason::kLoggedOut);
    } else if (const Rejection reason = Unpack(types, command, body); reason != Rejection::kNone) {
      NoteRejected(session, command.sequence(), reason);
    } else {
      fate.type = command.type();
      if (types[command.type()].coalesce) Coalesce(command, arrived, fates);
      arrived.push_back(
          {EntityId{commands.character()}, command.sequence(), command.type(), std::move(body)});
    }
  }
  ForgetOldRejections(session);
}

void NoteRejected(v1::Session& session, std::uint64_t sequence, Rejection reason) {
  auto& rejected = *session.mutable_rejected();
  const auto place = FirstFrom(session, sequence) - rejected.begin();
  if (place < rejected.size() && rejected[static_cast<int>(place)].sequence() == sequence) return;
  v1::RejectedCommand& added = *rejected.Add();
  added.set_sequence(sequence);
  added.set_reason(Raw(reason));
  std::rotate(rejected.pointer_begin() + place, rejected.pointer_end() - 1, rejected.pointer_end());
}

}  // namespace tessera::worker
