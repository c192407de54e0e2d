#include "worker/players/attachment.h"

#include <string>
#include <utility>

#include "tessera/internal/players.h"

namespace tessera::worker {
namespace {

bool HasCharacter(const v1::EntityBlock& block) {
  for (std::size_t row = 0; row < RowCount(block); ++row) {
    if (IsCharacter(IdAt(block, row))) return true;
  }
  return false;
}

std::string RestoredTraits(const v1::EntityBlock& block, std::size_t row) {
  std::string bytes(TraitsAt(block, row));
  v1::Traits traits;
  if (!traits.ParseFromString(bytes) || !traits.character().has_session()) return bytes;
  NoteRestored(*traits.mutable_character()->mutable_session(), HopsAt(block, row));
  return traits.SerializeAsString();
}

}  // namespace

Verdict Judge(const v1::Character& character, std::uint64_t gateway, const v1::Offer& offer) {
  if (IsLinked(character.session(), gateway, offer.link())) return Verdict::kAttached;
  if (offer.ordinal() == 0) return Verdict::kOutranked;
  const bool is_latest = offer.session() == character.last_session();
  const bool is_its_own = is_latest && offer.ordinal() == character.ordinal();
  if (is_its_own && !character.has_session()) return Verdict::kEnded;
  if (offer.ordinal() <= character.ordinal()) return Verdict::kOutranked;
  if (offer.session() > offer.ordinal()) return Verdict::kUnknown;
  if (offer.session() < character.last_session()) return Verdict::kReplaced;
  if (is_latest) return character.has_session() ? Verdict::kResume : Verdict::kEnded;
  return character.has_session() ? Verdict::kDisplace : Verdict::kBegin;
}

void Attach(v1::Character& character, std::uint64_t gateway, const v1::Offer& offer) {
  const bool begins = !character.has_session();
  character.set_ordinal(offer.ordinal());
  character.set_last_session(offer.session());
  character.clear_ended();
  v1::Session& session = *character.mutable_session();
  session.set_gateway(gateway);
  session.set_link(offer.link());
  session.set_role(offer.role());
  session.clear_alone_since();
  if (!begins) return;
  session.set_kind(offer.kind());
  session.set_admitted(offer.established());
  session.mutable_settings()->set_view_radius(ProfileOptions().view_radius);
  session.mutable_settings()->set_budget(ProfileOptions().budget);
}

void End(v1::Session& session, CloseReason reason, std::uint32_t code) {
  if (session.has_ending()) return;
  session.mutable_ending()->set_reason(Raw(reason));
  session.mutable_ending()->set_code(code);
}

// A stay that ended in a handover is whole in any copy with more hops.
void NoteRestored(v1::Session& session, Hops hops) {
  v1::Lineage& lineage = *session.mutable_lineage();
  lineage.set_previous(lineage.generation());
  lineage.clear_generation();
  lineage.set_whole_below_hops(hops + (session.sealed() ? 1 : 0));
  lineage.set_sealed(session.sealed());
  session.clear_sealed();
  // Its client may have come back in the time that was lost.
  session.clear_alone_since();
}

void NoteRestored(v1::Batch& batch) {
  for (v1::EntityBlock& block : *batch.mutable_blocks()) {
    if (!HasCharacter(block)) continue;
    v1::EntityBlock edited;
    for (std::size_t row = 0; row < RowCount(block); ++row) {
      AppendTraits(RestoredTraits(block, row), row + 1, edited);
    }
    block.set_traits(std::move(*edited.mutable_traits()));
    block.set_trait_ends(std::move(*edited.mutable_trait_ends()));
  }
}

}  // namespace tessera::worker
