#include "orchestrator/store/sql/postgres.h"

#include <chrono>
#include <utility>

#include "common/status.h"
#include "orchestrator/store/sql/connection.h"
#include "orchestrator/store/sql/leadership.h"
#include "orchestrator/store/sql/postgres_session.h"
#include "orchestrator/store/sql/postgres_url.h"
#include "orchestrator/store/sql/schema.h"

namespace tessera::store {
namespace {

constexpr std::chrono::seconds kPatience{30};

// Names the advisory lock under which schemas are created: "tessera" in ASCII.
constexpr std::int64_t kCreationLock = 0x74657373657261;

class PostgresConnection final : public Connection {
 public:
  // `leadership` is null for a reader, and for creating the schema that elections need.
  PostgresConnection(const std::string& url, Access allowed, std::unique_ptr<Leadership> leadership)
      : Connection(allowed), leadership_(std::move(leadership)), session_(url, kPatience) {}

 private:
  absl::Status Begin(Access access) override {
    if (session_.connected()) {
      absl::Status status = StartTransaction(access);
      // A connection that died while idle is no reason to fail: nothing has been done on it yet.
      if (session_.connected()) return status;
    }
    TESSERA_RETURN_IF_ERROR(leadership_ ? leadership_->ConnectWriter(session_)
                                        : session_.Connect());
    return StartTransaction(access);
  }

  absl::Status StartTransaction(Access access) {
    if (access == Access::kRead) {
      return session_.Run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    }
    TESSERA_RETURN_IF_ERROR(session_.Run("BEGIN"));
    return leadership_ ? leadership_->CheckTerm(session_) : absl::OkStatus();
  }

  absl::Status Run(const char* sql, Parameters parameters, RowVisitor visit) override {
    return session_.Run(sql, parameters, visit);
  }

  absl::Status Commit() override { return session_.Run("COMMIT"); }

  void RollBack() override {
    if (!session_.Run("ROLLBACK").ok()) session_.Close();
  }

  // Declared first, so that the session has closed before it resigns.
  const std::unique_ptr<Leadership> leadership_;
  PostgresSession session_;
};

// Leaves an older store as it is: its leader may still be running.
absl::Status CreateIfBlank(const std::string& url) {
  PostgresConnection database(url, Access::kWrite, nullptr);
  return database.Write([&]() -> absl::Status {
    // A process that hangs here must not keep the others out.
    TESSERA_RETURN_IF_ERROR(
        database.Execute("SET LOCAL idle_in_transaction_session_timeout = '5s'"));
    TESSERA_RETURN_IF_ERROR(database.Execute("SELECT pg_advisory_xact_lock($1)", {kCreationLock}));
    TESSERA_ASSIGN_OR_RETURN(const std::int64_t version,
                             FormatVersion(database, Engine::kPostgres));
    return version == 0 ? Migrate(database, Engine::kPostgres) : absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenPostgresWriter(const std::string& url,
                                                             const WriterOptions& options) {
  TESSERA_RETURN_IF_ERROR(DescribePostgresUrl(url).status());
  TESSERA_RETURN_IF_ERROR(CreateIfBlank(url));
  TESSERA_ASSIGN_OR_RETURN(std::unique_ptr<Leadership> leadership, Leadership::Win(url, options));
  auto writer = std::make_unique<PostgresConnection>(url, Access::kWrite, std::move(leadership));
  TESSERA_RETURN_IF_ERROR(writer->Write([&] { return Migrate(*writer, Engine::kPostgres); }));
  return writer;
}

absl::StatusOr<std::unique_ptr<Database>> OpenPostgresReader(const std::string& url) {
  TESSERA_RETURN_IF_ERROR(DescribePostgresUrl(url).status());
  auto reader = std::make_unique<PostgresConnection>(url, Access::kRead, nullptr);
  TESSERA_RETURN_IF_ERROR(reader->Read([&] { return CheckReadable(*reader, Engine::kPostgres); }));
  return reader;
}

}  // namespace tessera::store
