#include "orchestrator/store/sql/open.h"

#include "orchestrator/store/sql/sqlite.h"

namespace tessera::store {

absl::StatusOr<std::unique_ptr<Database>> OpenWriter(const std::string& url, const WriterOptions&) {
  if (url == ":memory:") return OpenSqliteInMemory();
  return OpenSqliteWriter(url);
}

absl::StatusOr<std::unique_ptr<Database>> OpenReader(const std::string& url) {
  return OpenSqliteReader(url);
}

}  // namespace tessera::store
