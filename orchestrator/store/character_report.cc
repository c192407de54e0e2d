#include "orchestrator/store/character_report.h"

#include <boost/locale/encoding_utf.hpp>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/status.h"
#include "common/vectors.h"
#include "orchestrator/store/characters.h"
#include "tessera/sessions.h"

namespace tessera::store {
namespace {

// The id goes first, so that nobody can stand in for another by taking its id as a name.
absl::StatusOr<SavedCharacter> FindByIdOrName(Database& database, const std::string& character) {
  std::uint64_t id = 0;
  if (absl::SimpleAtoi(character, &id) && IsCharacter(EntityId{id})) {
    absl::StatusOr<SavedCharacter> found = FindSavedCharacter(database, EntityId{id});
    if (!absl::IsNotFound(found.status())) return found;
  }
  absl::StatusOr<SavedCharacter> found = FindSavedCharacter(database, CharacterId(character));
  if (!absl::IsNotFound(found.status())) return found;
  return absl::NotFoundError("no saved character has that name or id");
}

}  // namespace

absl::StatusOr<v1::GetCharacterResponse> ReportCharacter(Database& database,
                                                         const std::string& character) {
  if (character.empty() || character.size() > kMaxTicketNameBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("a character's name is 1 to ", kMaxTicketNameBytes, " bytes"));
  }
  TESSERA_ASSIGN_OR_RETURN(const SavedCharacter saved, FindByIdOrName(database, character));
  const v1::CharacterRecord& record = saved.character.record();
  v1::GetCharacterResponse report;
  report.set_id(Raw(saved.id));
  // A ticket's name can be any bytes.
  report.set_name(boost::locale::conv::utf_to_utf<char>(saved.character.name()));
  report.set_kind(saved.kind);
  report.set_online(saved.character.has_session());
  Assign(saved.position, *report.mutable_position());
  report.set_scope(saved.scope);
  report.set_record_type(record.type());
  report.set_record_version(record.version());
  report.set_record(record.data());
  return report;
}

}  // namespace tessera::store
