// A saved character as operators see it, through the orchestrator or straight from the store.
#pragma once

#include <string>

#include "orchestrator/store/sql/database.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::store {

// `character` is an id in decimal, or else a name. NOT_FOUND if it has never been saved.
absl::StatusOr<v1::GetCharacterResponse> ReportCharacter(Database& database,
                                                         const std::string& character);

}  // namespace tessera::store
