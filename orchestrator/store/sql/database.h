// One connection to the SQL database behind the store.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "common/status.h"

namespace tessera::store {

struct Bytes {
  std::string_view data;
};

// An integer, text, or binary data.
using Parameter = std::variant<std::int64_t, std::string_view, Bytes>;

// Valid only while it is being visited.
class Row {
 public:
  virtual ~Row() = default;
  virtual std::int64_t Integer(int column) const = 0;
  // Text or binary data.
  virtual std::string_view Data(int column) const = 0;
};

inline absl::Status IgnoreRow(const Row& /*row*/) { return absl::OkStatus(); }

// A visitor that keeps the first column.
struct KeepInteger {
  absl::Status operator()(const Row& row) const {
    value = row.Integer(0);
    return absl::OkStatus();
  }

  std::int64_t& value;
};

// Statements are written once, in the SQL that SQLite and PostgreSQL share, with parameters $1,
// $2 and so on. A connection is used by one thread at a time. No error is FAILED_PRECONDITION,
// which the store keeps for a fenced worker.
class Database {
 public:
  using Parameters = absl::Span<const Parameter>;
  using RowVisitor = absl::FunctionRef<absl::Status(const Row&)>;
  using Body = absl::FunctionRef<absl::Status()>;

  virtual ~Database() = default;

  // Runs `body` in a durable transaction, which is rolled back if it fails. After an error from
  // the commit itself, the outcome is unknown. The connection stays usable after any error.
  virtual absl::Status Write(Body body) = 0;

  // Runs `body` on a snapshot, without holding up writers.
  virtual absl::Status Read(Body body) = 0;

  // Only within Write or Read. `sql` is a literal: it is prepared once. `visit` runs no statements.
  // An error, also one from `visit`, fails the whole transaction. A SUM needs CAST(... AS BIGINT).
  virtual absl::Status Query(const char* sql, Parameters parameters, RowVisitor visit) = 0;

  absl::Status Execute(const char* sql, Parameters parameters = {}) {
    return Query(sql, parameters, IgnoreRow);
  }

  // The first column of the last row; 0 if it is NULL or there are no rows.
  absl::StatusOr<std::int64_t> QueryInteger(const char* sql, Parameters parameters = {}) {
    std::int64_t value = 0;
    TESSERA_RETURN_IF_ERROR(Query(sql, parameters, KeepInteger{value}));
    return value;
  }
};

}  // namespace tessera::store
