// Statements and transactions on one SQLite connection.
#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "orchestrator/store/sql/connection.h"

struct sqlite3;
struct sqlite3_stmt;

namespace tessera::store {

class SqliteConnection : public Connection {
 public:
  explicit SqliteConnection(Access allowed) : Connection(allowed) {}

  // Call once, first. The file must exist.
  absl::Status Open(const std::string& path);

  // Runs pragmas, outside any transaction.
  absl::Status Configure(const char* pragmas);

 protected:
  absl::Status Begin(Access access) override;
  absl::Status Run(const char* sql, Parameters parameters, RowVisitor visit) override;
  absl::Status Commit() override;
  void RollBack() override;

  sqlite3* handle() const { return handle_.get(); }

 private:
  struct Release {
    void operator()(sqlite3* handle) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  absl::StatusOr<sqlite3_stmt*> Prepare(const char* sql);
  absl::Status Bind(sqlite3_stmt* statement, Parameters parameters);
  absl::Status Check(int result) const;

  std::unique_ptr<sqlite3, Release> handle_;
  absl::flat_hash_map<std::string, std::unique_ptr<sqlite3_stmt, Release>> statements_;
  bool reading_ = false;
};

}  // namespace tessera::store
