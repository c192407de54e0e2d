#include "orchestrator/store/sql/copy.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "common/status.h"
#include "orchestrator/store/sql/open.h"
#include "orchestrator/store/sql/schema.h"
#include "orchestrator/store/sql/sqlite.h"

namespace tessera::store {
namespace {

Parameter ValueOf(const Row& row, int column, ColumnType type) {
  if (type == ColumnType::kInteger) return row.Integer(column);
  if (type == ColumnType::kText) return row.Data(column);
  return Bytes{row.Data(column)};
}

absl::StatusOr<std::uint64_t> CountRows(const Table& table, Database& source) {
  TESSERA_ASSIGN_OR_RETURN(const bool present, HasTable(source, table.name));
  std::uint64_t rows = 0;
  if (!present) return rows;
  const std::string count = absl::StrCat("SELECT COUNT(*) FROM ", table.name);
  TESSERA_RETURN_IF_ERROR(source.Query(count.c_str(), {}, [&](const Row& row) {
    rows = row.Integer(0);
    return absl::OkStatus();
  }));
  return rows;
}

absl::Status CopyTable(const Table& table, Database& source, Database& target,
                       absl::FunctionRef<absl::Status()> before_row) {
  const std::string select = absl::StrCat("SELECT * FROM ", table.name);
  std::string insert = absl::StrCat("INSERT INTO ", table.name, " VALUES ($1");
  for (int number = 2; number <= std::ssize(table.columns); ++number) {
    absl::StrAppend(&insert, ", $", number);
  }
  insert += ")";

  std::vector<Parameter> values(table.columns.size());
  return source.Query(select.c_str(), {}, [&](const Row& row) {
    TESSERA_RETURN_IF_ERROR(before_row());
    for (int column = 0; column < std::ssize(values); ++column) {
      values[column] = ValueOf(row, column, table.columns[column]);
    }
    return target.Execute(insert.c_str(), values);
  });
}

absl::Status CopyTables(Database& source, Database& target, const CopyObserver& observer) {
  std::vector<const Table*> filled;
  std::uint64_t total = 0;
  for (const Table& table : WorldTables()) {
    TESSERA_ASSIGN_OR_RETURN(const std::uint64_t rows, CountRows(table, source));
    if (rows > 0) filled.push_back(&table);
    total += rows;
  }
  std::uint64_t copied = 0;
  const auto before_row = [&] { return observer ? observer(copied++, total) : absl::OkStatus(); };
  for (const Table* table : filled) {
    TESSERA_RETURN_IF_ERROR(CopyTable(*table, source, target, before_row));
  }
  return absl::OkStatus();
}

absl::Status CopyWorld(Database& source, Database& target, const CopyObserver& observer) {
  return target.Write([&]() -> absl::Status {
    TESSERA_ASSIGN_OR_RETURN(const bool empty, IsEmpty(target));
    if (!empty) {
      return absl::AlreadyExistsError("the store already holds a world; restore into a new one");
    }
    return source.Read([&] { return CopyTables(source, target, observer); });
  });
}

absl::Status CopyToFile(Database& source, const std::string& path, const CopyObserver& observer) {
  TESSERA_ASSIGN_OR_RETURN(const std::unique_ptr<Database> target, OpenSqliteUnshared(path));
  return CopyWorld(source, *target, observer);
}

absl::Status SyncFolderOf(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return FileError("cannot open the folder of " + path, errno);
  const absl::Cleanup close_folder = [descriptor] { close(descriptor); };
  if (fsync(descriptor) != 0) return FileError("cannot sync the folder of " + path, errno);
  return absl::OkStatus();
}

absl::Status PathTaken(const std::string& path) {
  return absl::AlreadyExistsError(path + " already exists; a backup never replaces a file");
}

}  // namespace

absl::Status Backup(Database& reader, const std::string& path, const CopyObserver& observer) {
  if (path.empty()) return absl::InvalidArgumentError("a backup needs the path of a new file");
  // SQLite would replay a log that an earlier store left there into the backup.
  for (const std::string& taken : {path, path + "-wal"}) {
    if (access(taken.c_str(), F_OK) == 0) return PathTaken(taken);
  }

  std::string partial = path + ".partial-XXXXXX";
  const int descriptor = mkostemp(partial.data(), O_CLOEXEC);
  if (descriptor < 0) return FileError("cannot create " + path, errno);
  close(descriptor);
  const absl::Cleanup remove_partial = [&partial] { unlink(partial.c_str()); };

  TESSERA_RETURN_IF_ERROR(CopyToFile(reader, partial, observer));
  // Unlike a rename, a link refuses to replace a file that has appeared meanwhile.
  if (link(partial.c_str(), path.c_str()) != 0) {
    return errno == EEXIST ? PathTaken(path) : FileError("cannot create " + path, errno);
  }
  return SyncFolderOf(path);
}

absl::Status Restore(const std::string& path, Database& writer, const CopyObserver& observer) {
  TESSERA_ASSIGN_OR_RETURN(const std::unique_ptr<Database> backup, OpenReader(path));
  return CopyWorld(*backup, writer, observer);
}

}  // namespace tessera::store
