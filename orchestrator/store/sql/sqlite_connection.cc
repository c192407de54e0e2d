#include "orchestrator/store/sql/sqlite_connection.h"

#include <sqlite3.h>

#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/status.h"

namespace tessera::store {
namespace {

// With a write-ahead log, connections wait for each other only while one recovers or removes it.
constexpr int kBusyTimeoutMs = 5000;

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  std::int64_t Integer(int column) const override {
    return sqlite3_column_int64(statement_, column);
  }

  std::string_view Data(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

struct Binder {
  int operator()(std::int64_t value) const { return sqlite3_bind_int64(statement, index, value); }

  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, NeverNull(text), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }

  int operator()(Bytes bytes) const {
    return sqlite3_bind_blob64(statement, index, NeverNull(bytes.data), bytes.data.size(),
                               SQLITE_STATIC);
  }

  sqlite3_stmt* statement;
  int index;
};

absl::StatusCode CodeOfSqlite(int result) {
  switch (result) {
    case SQLITE_FULL:
    case SQLITE_NOMEM:
    case SQLITE_TOOBIG:
      return absl::StatusCode::kResourceExhausted;
    case SQLITE_BUSY:
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
    case SQLITE_PROTOCOL:
      return absl::StatusCode::kUnavailable;
    case SQLITE_PERM:
    case SQLITE_READONLY:
      return absl::StatusCode::kPermissionDenied;
    case SQLITE_CORRUPT:
      return absl::StatusCode::kDataLoss;
    default:
      return absl::StatusCode::kInternal;
  }
}

}  // namespace

void SqliteConnection::Release::operator()(sqlite3* handle) const { sqlite3_close(handle); }

void SqliteConnection::Release::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

absl::Status SqliteConnection::Open(const std::string& path) {
  const int mode = allowed() == Access::kWrite ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(path.c_str(), &opened, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  TESSERA_RETURN_IF_ERROR(Check(result));
  return Check(sqlite3_busy_timeout(handle(), kBusyTimeoutMs));
}

absl::Status SqliteConnection::Configure(const char* pragmas) {
  return Check(sqlite3_exec(handle(), pragmas, nullptr, nullptr, nullptr));
}

absl::Status SqliteConnection::Begin(Access access) {
  reading_ = access == Access::kRead;
  return Run(reading_ ? "BEGIN" : "BEGIN IMMEDIATE", {}, IgnoreRow);
}

absl::Status SqliteConnection::Run(const char* sql, Parameters parameters, RowVisitor visit) {
  TESSERA_ASSIGN_OR_RETURN(sqlite3_stmt* const statement, Prepare(sql));
  if (reading_ && sqlite3_stmt_readonly(statement) == 0) {
    return absl::PermissionDeniedError("a Read cannot change the store");
  }
  const absl::Cleanup reset = [statement] {
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
  };
  TESSERA_RETURN_IF_ERROR(Bind(statement, parameters));
  while (true) {
    const int result = sqlite3_step(statement);
    if (result != SQLITE_ROW) return Check(result);
    TESSERA_RETURN_IF_ERROR(visit(SqliteRow(statement)));
  }
}

absl::Status SqliteConnection::Commit() { return Run("COMMIT", {}, IgnoreRow); }

void SqliteConnection::RollBack() {
  // Fails only where there is no transaction left to roll back.
  Run("ROLLBACK", {}, IgnoreRow).IgnoreError();
}

absl::StatusOr<sqlite3_stmt*> SqliteConnection::Prepare(const char* sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) {
    return known->second.get();
  }
  sqlite3_stmt* statement = nullptr;
  TESSERA_RETURN_IF_ERROR(
      Check(sqlite3_prepare_v3(handle(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr)));
  statements_[sql].reset(statement);
  return statement;
}

absl::Status SqliteConnection::Bind(sqlite3_stmt* statement, Parameters parameters) {
  const int count = sqlite3_bind_parameter_count(statement);
  if (count != std::ssize(parameters)) {
    return absl::InternalError(
        absl::StrCat("the statement takes ", count, " parameters, not ", parameters.size()));
  }
  for (int index = 1; index <= count; ++index) {
    // To SQLite, $2 is a name: it numbers parameters in the order in which they first appear.
    const char* name = sqlite3_bind_parameter_name(statement, index);
    int number = 0;
    if (name == nullptr || !absl::SimpleAtoi(name + 1, &number) || number < 1 || number > count) {
      return absl::InternalError("parameters must be written $1, $2 and so on");
    }
    TESSERA_RETURN_IF_ERROR(Check(std::visit(Binder{statement, index}, parameters[number - 1])));
  }
  return absl::OkStatus();
}

absl::Status SqliteConnection::Check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_DONE) return absl::OkStatus();
  if (result == SQLITE_NOTADB) {
    return absl::InvalidArgumentError("this is not a Tessera store, nor any SQLite database");
  }
  std::string message = absl::StrCat("SQLite: ", sqlite3_errmsg(handle()));
  if (result == SQLITE_IOERR || result == SQLITE_CANTOPEN) {
    const int cause = sqlite3_system_errno(handle());
    if (cause != 0) absl::StrAppend(&message, " (", std::generic_category().message(cause), ")");
  }
  return {CodeOfSqlite(result), message};
}

}  // namespace tessera::store
