#include "orchestrator/store/journals.h"

#include <utility>

#include "common/status.h"

namespace tessera::store {

absl::StatusOr<HandoverLog> ReadJournals(Database& database) {
  HandoverLog log;
  for (const auto& [shelf, age] : {std::pair(Shelf::SealedJournal(), HandoverLog::Age::kSealed),
                                   std::pair(Shelf::Journal(), HandoverLog::Age::kRecent)}) {
    TESSERA_ASSIGN_OR_RETURN(const std::vector<std::string> saved, ReadShelf(database, shelf));
    for (const std::string& bytes : saved) {
      v1::Journal journal;
      if (!journal.ParseFromString(bytes)) return absl::DataLossError("a journal cannot be read");
      TESSERA_RETURN_IF_ERROR(Validate(journal));
      log.Merge(std::move(journal), age);
    }
  }
  return log;
}

absl::Status SealJournals(Shelves& shelves, HandoverLog log) {
  TESSERA_RETURN_IF_ERROR(shelves.Clear(Shelf::Journal()));
  TESSERA_RETURN_IF_ERROR(shelves.Clear(Shelf::SealedJournal()));
  const std::string bytes = log.Take().SerializeAsString();
  return bytes.empty() ? absl::OkStatus() : shelves.Put(bytes, Shelf::SealedJournal()).status();
}

}  // namespace tessera::store
