// The rules of transactions, which are the same on every engine.
#pragma once

#include "orchestrator/store/sql/database.h"

namespace tessera::store {

enum class Access { kRead, kWrite };

// Both engines take a null pointer, which an empty view may hold, for SQL's NULL.
inline const char* NeverNull(std::string_view data) { return data.empty() ? "" : data.data(); }

// A statement that fails dooms its transaction, even if the body carries on. PostgreSQL insists on
// that, and SQLite may have rolled back by itself, so that later statements would commit singly.
class Connection : public Database {
 public:
  absl::Status Write(Body body) final;
  absl::Status Read(Body body) final;
  absl::Status Query(const char* sql, Parameters parameters, RowVisitor visit) final;

 protected:
  explicit Connection(Access allowed) : allowed_(allowed) {}

  Access allowed() const { return allowed_; }

  virtual absl::Status Begin(Access access) = 0;
  virtual absl::Status Run(const char* sql, Parameters parameters, RowVisitor visit) = 0;
  virtual absl::Status Commit() = 0;
  // Follows any failure, also one of Begin or Commit.
  virtual void RollBack() = 0;

 private:
  enum class State { kIdle, kInTransaction, kInStatement };

  absl::Status Transact(Access access, Body body);
  absl::Status Attempt(Access access, Body body);

  const Access allowed_;
  State state_ = State::kIdle;
  absl::Status statement_failure_;
};

}  // namespace tessera::store
