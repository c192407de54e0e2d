#include "orchestrator/store/sql/open.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "orchestrator/store/sql/postgres.h"
#include "orchestrator/store/sql/postgres_url.h"
#include "orchestrator/store/sql/sqlite.h"

namespace tessera::store {
namespace {

using Opened = absl::StatusOr<std::unique_ptr<Database>>;

enum class UrlKind { kFile, kMemory, kPostgres, kUnknown };

UrlKind KindOf(const std::string& url) {
  if (url == ":memory:") return UrlKind::kMemory;
  if (url.starts_with("postgresql://") || url.starts_with("postgres://")) return UrlKind::kPostgres;
  // A mistyped URL or a libpq connection string must not become a file named for its password.
  if (url.empty() || absl::StrContains(url, ":/") || absl::StrContains(url, "password=")) {
    return UrlKind::kUnknown;
  }
  return UrlKind::kFile;
}

absl::Status UnknownUrl() {
  return absl::InvalidArgumentError(
      "a store is the path of a SQLite file, or a URL that begins with postgresql://");
}

Opened NamingTheStore(const std::string& url, Opened opened) {
  if (opened.ok()) return opened;
  return absl::Status(opened.status().code(),
                      absl::StrCat(DescribeUrl(url), ": ", opened.status().message()));
}

}  // namespace

Opened OpenWriter(const std::string& url, const WriterOptions& options) {
  switch (KindOf(url)) {
    case UrlKind::kFile:
      return NamingTheStore(url, OpenSqliteWriter(url));
    case UrlKind::kMemory:
      return OpenSqliteInMemory();
    case UrlKind::kPostgres:
      return NamingTheStore(url, OpenPostgresWriter(url, options));
    case UrlKind::kUnknown:
      break;
  }
  return UnknownUrl();
}

Opened OpenReader(const std::string& url) {
  switch (KindOf(url)) {
    case UrlKind::kFile:
      return NamingTheStore(url, OpenSqliteReader(url));
    case UrlKind::kMemory:
      return absl::NotFoundError("a store in memory can be read only through its writer");
    case UrlKind::kPostgres:
      return NamingTheStore(url, OpenPostgresReader(url));
    case UrlKind::kUnknown:
      break;
  }
  return UnknownUrl();
}

bool IsPostgresUrl(const std::string& url) { return KindOf(url) == UrlKind::kPostgres; }

std::string DescribeUrl(const std::string& url) {
  const UrlKind kind = KindOf(url);
  if (kind == UrlKind::kPostgres) return DescribePostgresUrl(url).value_or("postgresql://...");
  return kind == UrlKind::kUnknown ? "(not a store URL)" : url;
}

}  // namespace tessera::store
