// Statements on one PostgreSQL session, none of which waits for ever.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "orchestrator/store/sql/database.h"

struct pg_conn;

namespace tessera::store {

// Outside a transaction, each statement commits by itself. A session whose connection fails, or
// whose server is silent for longer than `patience`, is closed and can be connected again.
class PostgresSession {
 public:
  // `url` has passed DescribePostgresUrl.
  PostgresSession(std::string url, std::chrono::milliseconds patience)
      : url_(std::move(url)), patience_(patience) {}

  // Starts a new session, in place of any that is open.
  absl::Status Connect();
  void Close();
  bool connected() const { return connection_ != nullptr; }

  absl::Status Run(const char* sql, Database::Parameters parameters = {},
                   Database::RowVisitor visit = IgnoreRow);

  // As Database::QueryInteger.
  absl::StatusOr<std::int64_t> RunForInteger(const char* sql, Database::Parameters parameters = {});

 private:
  struct Finish {
    void operator()(pg_conn* connection) const;
  };

  absl::Status ReceiveResults(Database::RowVisitor visit);
  absl::Status AwaitResult();
  // Closes the session, and says why.
  absl::Status Broken();

  const std::string url_;
  const std::chrono::milliseconds patience_;
  std::unique_ptr<pg_conn, Finish> connection_;
  // By their SQL.
  absl::flat_hash_map<std::string, std::string> statement_names_;
};

}  // namespace tessera::store
