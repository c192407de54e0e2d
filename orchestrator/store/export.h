// Lists the saved entities of a world, whether or not its mesh is running.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "common/entity_block.h"
#include "orchestrator/store/sql/database.h"

namespace tessera::store {

using SavedEntityVisitor =
    absl::FunctionRef<absl::Status(ContainerKey, const v1::EntityBlock&, std::size_t row)>;

// Visits, once each, the entities that the world would have if every worker died now. Within a
// transaction.
absl::Status VisitSavedEntities(Database& database, SavedEntityVisitor visit);

// One line of JSON per saved entity that has not been despawned, as of one instant, passed to
// `write` many lines at a time.
absl::Status ExportSave(Database& database,
                        absl::FunctionRef<absl::Status(std::string lines)> write);

}  // namespace tessera::store
