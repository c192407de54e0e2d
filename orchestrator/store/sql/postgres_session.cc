#include "orchestrator/store/sql/postgres_session.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/status.h"
#include "orchestrator/store/sql/connection.h"

namespace tessera::store {
namespace {

// Built-in types have fixed numbers, which only the server's headers declare.
constexpr Oid kByteaType = 17;
constexpr Oid kBigintType = 20;
constexpr Oid kTextType = 25;
constexpr Oid kNumericType = 1700;

constexpr int kBinaryFormat = 1;

// The server's limit on a value. It also keeps lengths within libpq's int.
constexpr std::size_t kMaxValueBytes = (std::size_t{1} << 30) - 1;

// Whatever the server's defaults: commits are durable, a statement sees what committed before it,
// and a client that has vanished does not keep its snapshot for hours.
constexpr const char* kSessionSettings =
    "SELECT set_config('default_transaction_isolation', 'read committed', false),"
    " set_config('tcp_keepalives_idle', '30', false),"
    " set_config('tcp_keepalives_interval', '5', false),"
    " CASE current_setting('synchronous_commit')"
    "  WHEN 'off' THEN set_config('synchronous_commit', 'on', false) END";

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

// Parameters in libpq's binary form. Text and bytes are not copied.
struct EncodedParameters {
  explicit EncodedParameters(Database::Parameters parameters) {
    integers.reserve(parameters.size());  // `values` points into it.
    for (const Parameter& parameter : parameters) std::visit(*this, parameter);
  }

  void operator()(std::int64_t value) {
    const std::uint64_t& encoded = integers.emplace_back(htobe64(value));
    Add(kBigintType, {reinterpret_cast<const char*>(&encoded), sizeof encoded});
  }
  void operator()(std::string_view text) { Add(kTextType, text); }
  void operator()(Bytes bytes) { Add(kByteaType, bytes.data); }

  void Add(Oid type, std::string_view value) {
    if (value.size() > kMaxValueBytes) too_large = true;
    types.push_back(type);
    values.push_back(NeverNull(value));
    lengths.push_back(static_cast<int>(value.size()));
    formats.push_back(kBinaryFormat);
  }

  std::vector<std::uint64_t> integers;
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
  bool too_large = false;
};

// The one row of a result in single-row mode.
class PostgresRow final : public Row {
 public:
  explicit PostgresRow(const PGresult* result) : result_(result) {}

  // Booleans and integers of every width are big-endian two's complement.
  std::int64_t Integer(int column) const override {
    const std::string_view bytes = Data(column);
    const bool negative = !bytes.empty() && static_cast<signed char>(bytes.front()) < 0;
    std::uint64_t value = negative ? ~std::uint64_t{0} : 0;
    for (const char byte : bytes) value = (value << 8) | static_cast<unsigned char>(byte);
    return static_cast<std::int64_t>(value);
  }

  std::string_view Data(int column) const override {
    return {PQgetvalue(result_, 0, column),
            static_cast<std::size_t>(PQgetlength(result_, 0, column))};
  }

 private:
  const PGresult* result_;
};

absl::StatusCode CodeOf(std::string_view sqlstate) {
  if (sqlstate.starts_with("53")) return absl::StatusCode::kResourceExhausted;
  if (sqlstate == "42501" || sqlstate == "25006") return absl::StatusCode::kPermissionDenied;
  if (sqlstate == "XX001" || sqlstate == "XX002") return absl::StatusCode::kDataLoss;
  // Connection, rollback, lock, operator intervention and system errors.
  for (const std::string_view passing : {"08", "40", "55", "57", "58"}) {
    if (sqlstate.starts_with(passing)) return absl::StatusCode::kUnavailable;
  }
  return absl::StatusCode::kInternal;
}

absl::Status Failure(absl::StatusCode code, const char* message) {
  const std::string line =
      absl::StrReplaceAll(absl::StripAsciiWhitespace(message), {{"\n", " "}, {"\t", ""}});
  return {code, "PostgreSQL: " + line};
}

absl::Status FailureOf(const PGresult* result) {
  const char* sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  // Errors that libpq makes itself have no code, and are about the connection.
  if (sqlstate == nullptr) {
    return Failure(absl::StatusCode::kUnavailable, PQresultErrorMessage(result));
  }
  return Failure(CodeOf(sqlstate), PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
}

absl::Status Deliver(const PGresult* result, Database::RowVisitor visit) {
  const ExecStatusType kind = PQresultStatus(result);
  if (kind == PGRES_COMMAND_OK || kind == PGRES_TUPLES_OK) return absl::OkStatus();
  if (kind != PGRES_SINGLE_TUPLE) return FailureOf(result);
  for (int column = 0; column < PQnfields(result); ++column) {
    if (PQftype(result, column) == kNumericType) {
      return absl::InternalError("a NUMERIC result, such as a SUM, needs CAST(... AS BIGINT)");
    }
  }
  return visit(PostgresRow(result));
}

PGconn* StartConnection(const std::string& url) {
  // The URL comes last, so that it can override the rest.
  const std::array<std::pair<const char*, const char*>, 8> settings = {{
      {"connect_timeout", "3"},
      {"tcp_user_timeout", "10000"},
      {"keepalives_idle", "5"},
      {"keepalives_interval", "1"},
      {"target_session_attrs", "primary"},
      {"client_encoding", "UTF8"},
      {"fallback_application_name", "tessera"},
      {"dbname", url.c_str()},
  }};
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : settings) {
    keywords.push_back(keyword);
    values.push_back(value);
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);
  return PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1);
}

}  // namespace

void PostgresSession::Finish::operator()(pg_conn* connection) const { PQfinish(connection); }

absl::Status PostgresSession::Connect() {
  Close();
  connection_.reset(StartConnection(url_));
  if (PQstatus(connection_.get()) != CONNECTION_OK) return Broken();
  if (PQsetnonblocking(connection_.get(), 1) != 0) return Broken();
  // By default libpq prints the server's notices to stderr.
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  absl::Status status = Run(kSessionSettings);
  if (!status.ok()) Close();
  return status;
}

void PostgresSession::Close() {
  connection_.reset();
  statement_names_.clear();
}

absl::Status PostgresSession::Run(const char* sql, Database::Parameters parameters,
                                  Database::RowVisitor visit) {
  if (!connected()) return absl::UnavailableError("PostgreSQL: the connection was lost");
  const EncodedParameters encoded(parameters);
  if (encoded.too_large) return absl::ResourceExhaustedError("PostgreSQL: a value is over 1 GB");
  const int count = static_cast<int>(parameters.size());

  if (!statement_names_.contains(sql)) {
    const std::string name = absl::StrCat("tessera_", statement_names_.size());
    if (PQsendPrepare(connection_.get(), name.c_str(), sql, count, encoded.types.data()) == 0) {
      return Broken();
    }
    TESSERA_RETURN_IF_ERROR(ReceiveResults(IgnoreRow));
    statement_names_[sql] = name;
  }

  const int sent = PQsendQueryPrepared(connection_.get(), statement_names_[sql].c_str(), count,
                                       encoded.values.data(), encoded.lengths.data(),
                                       encoded.formats.data(), kBinaryFormat);
  // Row by row, so that a table need not fit in memory.
  if (sent == 0 || PQsetSingleRowMode(connection_.get()) == 0) return Broken();
  return ReceiveResults(visit);
}

absl::StatusOr<std::int64_t> PostgresSession::RunForInteger(const char* sql,
                                                            Database::Parameters parameters) {
  std::int64_t value = 0;
  TESSERA_RETURN_IF_ERROR(Run(sql, parameters, KeepInteger{value}));
  return value;
}

absl::Status PostgresSession::ReceiveResults(Database::RowVisitor visit) {
  // The first failure counts, but the session is usable again only once every result is read.
  absl::Status status;
  while (true) {
    status.Update(AwaitResult());
    if (!connected()) return status;
    const Result result(PQgetResult(connection_.get()), PQclear);
    if (result == nullptr) break;
    if (status.ok()) status = Deliver(result.get(), visit);
  }
  if (PQstatus(connection_.get()) != CONNECTION_OK) status.Update(Broken());
  return status;
}

// libpq's own waits are unbounded, and TCP's timeouts miss a server that is hung but acknowledges.
absl::Status PostgresSession::AwaitResult() {
  while (true) {
    const int unsent = PQflush(connection_.get());
    if (unsent < 0) return Broken();
    if (unsent == 0 && PQisBusy(connection_.get()) == 0) return absl::OkStatus();

    pollfd socket{.fd = PQsocket(connection_.get()), .events = POLLIN};
    if (unsent != 0) socket.events |= POLLOUT;
    const int ready = poll(&socket, 1, static_cast<int>(patience_.count()));
    if (ready < 0 && errno == EINTR) continue;
    if (ready <= 0) {
      Close();
      return absl::UnavailableError(
          absl::StrCat("PostgreSQL: no answer within ", patience_.count(), " ms"));
    }
    if (PQconsumeInput(connection_.get()) == 0) return Broken();
  }
}

absl::Status PostgresSession::Broken() {
  absl::Status status = Failure(absl::StatusCode::kUnavailable, PQerrorMessage(connection_.get()));
  Close();
  return status;
}

}  // namespace tessera::store
