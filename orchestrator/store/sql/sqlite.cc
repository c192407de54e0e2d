#include "orchestrator/store/sql/sqlite.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "common/status.h"
#include "orchestrator/store/sql/schema.h"
#include "orchestrator/store/sql/sqlite_connection.h"

namespace tessera::store {
namespace {

constexpr mode_t kOwnerOnly = 0600;

// Each page costs system calls, so large ones suit blobs; but a lease write logs whole pages.
constexpr const char* kPageSize = "PRAGMA page_size = 32768";

constexpr const char* kWriterPragmas =
    "PRAGMA journal_mode = WAL;"
    "PRAGMA synchronous = FULL;"
    // Otherwise every deleted blob is written once more, as zeros.
    "PRAGMA secure_delete = OFF;"
    "PRAGMA cache_size = -8192;"
    // Every 4 MB, within the commit. A longer log makes that pause longer, a shorter one costs more
    // syncs, and a checkpointing thread gains little, since its syncs hold up those of commits.
    "PRAGMA wal_autocheckpoint = 128;"
    // The log grows while a reader holds a snapshot, and shrinks to this afterwards.
    "PRAGMA journal_size_limit = 67108864;";

// The right to write to a store, which the kernel takes back when the process dies. It is on a file
// of its own, because closing a descriptor of the database would drop SQLite's locks on it.
class WriterLock {
 public:
  WriterLock() = default;
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;
  ~WriterLock() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  absl::Status Acquire(const std::string& store_path) {
    const std::string path = store_path + "-lock";
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kOwnerOnly);
    if (descriptor_ < 0) return FileError("cannot create the store's lock file", errno);
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return absl::OkStatus();
    if (errno != EWOULDBLOCK) return FileError("cannot lock the store", errno);
    return absl::AlreadyExistsError(
        "another orchestrator is using this store; stop it first, or use PostgreSQL for a standby");
  }

 private:
  int descriptor_ = -1;
};

// The lock is the first base, so that it outlasts the connection.
class SqliteWriter final : public WriterLock, public SqliteConnection {
 public:
  SqliteWriter() : SqliteConnection(Access::kWrite) {}
};

// One name for each file, which SQLite cannot take for a URI.
absl::StatusOr<std::string> Resolve(const std::string& path) {
  std::error_code error;
  std::filesystem::path resolved = std::filesystem::absolute(path, error);
  if (!error) resolved = std::filesystem::weakly_canonical(resolved, error);
  if (error) return FileError("cannot follow the path", error.value());
  const std::filesystem::file_status status = std::filesystem::status(resolved, error);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    return absl::InvalidArgumentError("this is not a Tessera store: it is not a regular file");
  }
  return resolved.string();
}

// SQLite would make the file readable by all. It gives its other files the mode of this one.
absl::Status CreateIfAbsent(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kOwnerOnly);
  if (descriptor < 0) {
    return errno == EEXIST ? absl::OkStatus() : FileError("cannot create the store", errno);
  }
  close(descriptor);
  return absl::OkStatus();
}

absl::Status BringUpToDate(Database& database) {
  return database.Write([&] { return Migrate(database, Engine::kSqlite); });
}

}  // namespace

absl::Status FileError(const std::string& what, int error_number) {
  return absl::UnavailableError(
      absl::StrCat(what, ": ", std::generic_category().message(error_number)));
}

absl::StatusOr<std::unique_ptr<Database>> OpenSqliteWriter(const std::string& path) {
  TESSERA_ASSIGN_OR_RETURN(const std::string file, Resolve(path));
  auto writer = std::make_unique<SqliteWriter>();
  TESSERA_RETURN_IF_ERROR(writer->Acquire(file));
  TESSERA_RETURN_IF_ERROR(CreateIfAbsent(file));
  TESSERA_RETURN_IF_ERROR(writer->Open(file));
  TESSERA_RETURN_IF_ERROR(writer->Configure(kPageSize));
  // Setting the journal mode changes the file, so first see that it is ours.
  TESSERA_RETURN_IF_ERROR(
      writer->Read([&] { return FormatVersion(*writer, Engine::kSqlite).status(); }));
  TESSERA_RETURN_IF_ERROR(writer->Configure(kWriterPragmas));
  TESSERA_RETURN_IF_ERROR(BringUpToDate(*writer));
  return writer;
}

absl::StatusOr<std::unique_ptr<Database>> OpenSqliteReader(const std::string& path) {
  TESSERA_ASSIGN_OR_RETURN(const std::string file, Resolve(path));
  if (access(file.c_str(), F_OK) != 0 && errno == ENOENT) {
    return absl::NotFoundError("there is no store here: no such file");
  }
  auto reader = std::make_unique<SqliteConnection>(Access::kRead);
  TESSERA_RETURN_IF_ERROR(reader->Open(file));
  TESSERA_RETURN_IF_ERROR(reader->Read([&] { return CheckReadable(*reader, Engine::kSqlite); }));
  return reader;
}

absl::StatusOr<std::unique_ptr<Database>> OpenSqliteInMemory() {
  auto writer = std::make_unique<SqliteConnection>(Access::kWrite);
  TESSERA_RETURN_IF_ERROR(writer->Open(":memory:"));
  TESSERA_RETURN_IF_ERROR(BringUpToDate(*writer));
  return writer;
}

absl::StatusOr<std::unique_ptr<Database>> OpenSqliteUnshared(const std::string& path) {
  TESSERA_ASSIGN_OR_RETURN(const std::string file, Resolve(path));
  auto writer = std::make_unique<SqliteConnection>(Access::kWrite);
  TESSERA_RETURN_IF_ERROR(writer->Open(file));
  TESSERA_RETURN_IF_ERROR(writer->Configure(kPageSize));
  TESSERA_RETURN_IF_ERROR(
      writer->Configure("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL"));
  TESSERA_RETURN_IF_ERROR(BringUpToDate(*writer));
  return writer;
}

}  // namespace tessera::store
