#include "orchestrator/store/sql/connection.h"

#include "common/status.h"

namespace tessera::store {

absl::Status Connection::Write(Body body) {
  if (allowed_ != Access::kWrite) {
    return absl::PermissionDeniedError("the store was opened for reading only");
  }
  return Transact(Access::kWrite, body);
}

absl::Status Connection::Read(Body body) { return Transact(Access::kRead, body); }

absl::Status Connection::Query(const char* sql, Parameters parameters, RowVisitor visit) {
  if (state_ != State::kInTransaction) {
    return absl::InternalError("a statement must run directly within a Write or a Read");
  }
  TESSERA_RETURN_IF_ERROR(statement_failure_);
  state_ = State::kInStatement;
  statement_failure_ = Run(sql, parameters, visit);
  state_ = State::kInTransaction;
  return statement_failure_;
}

absl::Status Connection::Transact(Access access, Body body) {
  if (state_ != State::kIdle) return absl::InternalError("transactions do not nest");
  state_ = State::kInTransaction;
  statement_failure_ = absl::OkStatus();
  absl::Status status = Attempt(access, body);
  if (!status.ok()) RollBack();
  state_ = State::kIdle;
  return status;
}

absl::Status Connection::Attempt(Access access, Body body) {
  TESSERA_RETURN_IF_ERROR(Begin(access));
  TESSERA_RETURN_IF_ERROR(body());
  TESSERA_RETURN_IF_ERROR(statement_failure_);
  return Commit();
}

}  // namespace tessera::store
