// Transactions, formats and copies, which behave alike on both engines.
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "orchestrator/store/sql/copy.h"
#include "tests/unit/sql/store_fixture.h"

namespace tessera::store {
namespace {

using enum absl::StatusCode;
using testing::Not;

using DatabaseTest = StoreFixture;
using SchemaTest = StoreFixture;

// Every row of the world's tables, as text.
std::multiset<std::string> Dump(Database& database) {
  std::multiset<std::string> rows;
  const auto dump_table = [&](const Table& table) {
    return database.Query(absl::StrCat("SELECT * FROM ", table.name).c_str(), {},
                          [&](const Row& row) {
                            std::string text = table.name;
                            for (int column = 0; column < std::ssize(table.columns); ++column) {
                              text += '|';
                              text += table.columns[column] == ColumnType::kInteger
                                          ? std::to_string(row.Integer(column))
                                          : std::string(row.Data(column));
                            }
                            rows.insert(text);
                            return absl::OkStatus();
                          });
  };
  EXPECT_THAT(database.Read([&] {
    for (const Table& table : WorldTables()) TESSERA_RETURN_IF_ERROR(dump_table(table));
    return absl::OkStatus();
  }),
              IsOk());
  return rows;
}

std::string RandomBytes(std::size_t size) {
  std::mt19937 random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

bool HoldsNothing(Database& database) {
  bool empty = false;
  EXPECT_THAT(database.Read([&] {
    empty = Must(IsEmpty(database));
    return absl::OkStatus();
  }),
              IsOk());
  return empty;
}

TEST_P(DatabaseTest, KeepsAnyIntegerAndAnyBytesAcrossReopening) {
  const std::vector<std::pair<std::int64_t, std::string>> blobs = {
      {std::numeric_limits<std::int64_t>::min(), ""},
      {-1, std::string("\0'\xff\\", 4)},
      {std::numeric_limits<std::int64_t>::max(), RandomBytes(3 << 20)}};
  std::multiset<std::string> expected = {"blobs|0|"};
  ASSERT_THAT(WriteBlob(*writer_, 0, std::string_view()), IsOk());
  for (const auto& [id, data] : blobs) {
    ASSERT_THAT(WriteBlob(*writer_, id, data), IsOk());
    expected.insert(absl::StrCat("blobs|", id, "|", data));
  }
  writer_.reset();
  EXPECT_TRUE(Dump(*Must(OpenReader(url_))) == expected);
  EXPECT_TRUE(Dump(*Must(OpenWriter(url_))) == expected);
}

TEST_P(DatabaseTest, BindsParametersByNumberNotByPosition) {
  ASSERT_THAT(writer_->Write([&] {
    return writer_->Execute("INSERT INTO batches VALUES ($2, $1, $2)", {7, 9});
  }),
              IsOk());
  EXPECT_THAT(Dump(*writer_), testing::ElementsAre("batches|9|7|9"));
}

TEST_P(DatabaseTest, ReadsNarrowIntegersBooleansAndNull) {
  EXPECT_EQ(ReadInteger(*writer_, "SELECT -2"), -2);
  EXPECT_EQ(ReadInteger(*writer_, "SELECT 1 < 2"), 1);
  EXPECT_EQ(ReadInteger(*writer_, "SELECT MAX(id) FROM blobs"), 0);
}

TEST_P(DatabaseTest, RollsBackWhenTheBodyFails) {
  EXPECT_THAT(writer_->Write([&] {
    TESSERA_RETURN_IF_ERROR(InsertBlob(*writer_, 1));
    return absl::FailedPreconditionError("fenced");
  }),
              FailsWith(kFailedPrecondition, "fenced"));
  EXPECT_EQ(CountBlobs(*writer_), 0);
}

TEST_P(DatabaseTest, AFailedStatementDoomsItsTransactionButNotTheConnection) {
  EXPECT_THAT(writer_->Write([&] {
    EXPECT_THAT(InsertBlob(*writer_, 1), IsOk());
    EXPECT_THAT(InsertBlob(*writer_, 1), Not(IsOk()));
    EXPECT_THAT(InsertBlob(*writer_, 2), Not(IsOk()));
    return absl::OkStatus();
  }),
              Not(IsOk()));
  EXPECT_THAT(WriteSql(*writer_, "SELECT * FROM nowhere"), FailsWith(kInternal, "nowhere"));
  EXPECT_THAT(WriteBlob(*writer_, 3), IsOk());
  EXPECT_EQ(CountBlobs(*writer_), 1);
}

TEST_P(DatabaseTest, AVisitorsErrorStopsTheQuery) {
  for (int id = 0; id < 3; ++id) ASSERT_THAT(WriteBlob(*writer_, id), IsOk());
  int visits = 0;
  const auto refuse = [&](const Row&) {
    ++visits;
    return absl::DataLossError("bad record");
  };
  EXPECT_THAT(writer_->Read([&] { return writer_->Query("SELECT id FROM blobs", {}, refuse); }),
              FailsWith(kDataLoss, "bad record"));
  EXPECT_EQ(visits, 1);
  EXPECT_EQ(CountBlobs(*writer_), 3);
}

TEST_P(DatabaseTest, RefusesMisuse) {
  Database& database = *writer_;
  EXPECT_THAT(InsertBlob(database, 1), FailsWith(kInternal, "within a Write"));
  EXPECT_THAT(database.Write([&] { return WriteBlob(database, 1); }), FailsWith(kInternal, "nest"));
  EXPECT_THAT(database.Write([&] {
    return database.Query("SELECT 1", {}, [&](const Row&) { return InsertBlob(database, 1); });
  }),
              FailsWith(kInternal, "directly"));
  EXPECT_THAT(WriteSql(database, "INSERT INTO blobs VALUES ($1, $2)"), Not(IsOk()));
  EXPECT_THAT(database.Write([&] {
    return database.Execute("INSERT INTO blobs VALUES (1, $1)", {std::string_view("text")});
  }),
              Not(IsOk()));
  EXPECT_THAT(database.Read([&] { return InsertBlob(database, 1); }),
              FailsWith(kPermissionDenied, ""));
  EXPECT_THAT(WriteBlob(*Must(OpenReader(url_)), 1), FailsWith(kPermissionDenied, "reading only"));
  EXPECT_EQ(CountBlobs(database), 0);
}

TEST_P(DatabaseTest, AReadKeepsItsSnapshotAndHoldsUpNoWrite) {
  const auto reader = Must(OpenReader(url_));
  EXPECT_THAT(reader->Read([&] {
    EXPECT_EQ(Must(reader->QueryInteger("SELECT COUNT(*) FROM blobs")), 0);
    EXPECT_THAT(WriteBlob(*writer_, 1), IsOk());
    EXPECT_EQ(Must(reader->QueryInteger("SELECT COUNT(*) FROM blobs")), 0);
    return absl::OkStatus();
  }),
              IsOk());
  EXPECT_EQ(CountBlobs(*reader), 1);
}

TEST_P(SchemaTest, AReaderCreatesNothing) {
  const std::string url = NewStoreUrl(GetParam());
  EXPECT_THAT(OpenReader(url).status(), FailsWith(kNotFound, "there is no store"));
  EXPECT_THAT(OpenReader(url).status(), FailsWith(kNotFound, DescribeUrl(url)));
}

TEST_P(SchemaTest, IsEmptyUntilSomethingIsWritten) {
  EXPECT_TRUE(HoldsNothing(*writer_));
  ASSERT_THAT(WriteBlob(*writer_, 1), IsOk());
  EXPECT_FALSE(HoldsNothing(*writer_));
}

TEST_P(SchemaTest, MigratesForwardOnceAndThenRefusesTheOlderBuild) {
  ASSERT_THAT(WriteBlob(*writer_, 1), IsOk());
  std::vector<Migration> newer(Migrations().begin(), Migrations().end());
  newer.push_back({{"CREATE TABLE notes (id {integer} PRIMARY KEY, note {bytes}) {strict}"}});
  newer.push_back({{"INSERT INTO notes SELECT id, data FROM blobs"}});
  const auto readable = [&] { return CheckReadable(*writer_, GetParam(), newer); };
  const auto migrate = [&] { return Migrate(*writer_, GetParam(), newer); };

  EXPECT_THAT(writer_->Read(readable), FailsWith(kInvalidArgument, "migrate"));
  EXPECT_THAT(writer_->Write(migrate), IsOk());
  EXPECT_THAT(writer_->Write(migrate), IsOk());
  EXPECT_THAT(writer_->Read(readable), IsOk());
  EXPECT_EQ(ReadInteger(*writer_, "SELECT COUNT(*) FROM notes"), 1);

  writer_.reset();
  EXPECT_THAT(OpenWriter(url_).status(), FailsWith(kInvalidArgument, "newer Tessera"));
  EXPECT_THAT(OpenReader(url_).status(), FailsWith(kInvalidArgument, "newer Tessera"));
}

TEST_P(SchemaTest, AFailedMigrationChangesNothing) {
  std::vector<Migration> newer(Migrations().begin(), Migrations().end());
  newer.push_back({{"DROP TABLE blobs"}});
  newer.push_back({{"DROP TABLE nowhere"}});
  EXPECT_THAT(writer_->Write([&] { return Migrate(*writer_, GetParam(), newer); }), Not(IsOk()));
  EXPECT_EQ(CountBlobs(*Must(OpenReader(url_))), 0);
}

TEST_P(SchemaTest, RefusesSomebodyElsesDatabase) {
  ASSERT_THAT(WriteSql(*writer_, "DROP TABLE tessera_format"), IsOk());
  writer_.reset();
  EXPECT_THAT(OpenWriter(url_).status(), FailsWith(kInvalidArgument, "not a Tessera store"));
  EXPECT_THAT(OpenReader(url_).status(), FailsWith(kInvalidArgument, "not a Tessera store"));
}

TEST(WorldTablesTest, CoverEveryColumnThatABackupNeeds) {
  const auto database = Must(OpenWriter(":memory:"));
  std::int64_t columns = 0;
  for (const Table& table : WorldTables()) columns += std::ssize(table.columns);
  EXPECT_EQ(ReadInteger(*database,
                        "SELECT COUNT(*) FROM sqlite_schema AS t, pragma_table_info(t.name)"
                        " WHERE t.name NOT IN ('tessera_format', 'leader')"),
            columns);
}

class CopyTest : public StoreFixture {
 protected:
  void SetUp() override {
    for (const Table& table : WorldTables()) {
      std::string insert = absl::StrCat("INSERT INTO ", table.name, " VALUES (1");
      for (std::size_t column = 1; column < table.columns.size(); ++column) {
        insert += table.columns[column] == ColumnType::kInteger ? ", -5000000000" : ", $1";
      }
      std::vector<Parameter> parameters;
      if (table.columns.back() == ColumnType::kText) parameters.emplace_back("naïve");
      if (table.columns.back() == ColumnType::kBytes) parameters.emplace_back(Bytes{bytes_});
      ASSERT_THAT(
          writer_->Write([&] { return writer_->Execute((insert + ")").c_str(), parameters); }),
          IsOk());
    }
  }

  std::ptrdiff_t FilesInFolder() const {
    return std::distance(std::filesystem::directory_iterator(folder_.path()), {});
  }

  const std::string bytes_ = RandomBytes(100'000);
  const TemporaryFolder folder_;
  const std::string backup_ = folder_.path() / "backup.db";
};

TEST_P(CopyTest, ABackupIsOnePrivateFileThatRestoresToEitherEngine) {
  ASSERT_THAT(Backup(*Must(OpenReader(url_)), backup_), IsOk());
  for (const Engine engine : kEngines) {
    const auto target = Must(OpenWriter(NewStoreUrl(engine)));
    ASSERT_THAT(Restore(backup_, *target), IsOk());
    EXPECT_TRUE(Dump(*target) == Dump(*writer_));
  }
  EXPECT_EQ(FilesInFolder(), 1);
  EXPECT_EQ(std::filesystem::status(backup_).permissions(), std::filesystem::perms{0600});
  EXPECT_TRUE(Dump(*Must(OpenWriter(backup_))) == Dump(*writer_));
}

// Runs a step before each statement of the database that it wraps.
class Interrupted final : public Database {
 public:
  Interrupted(Database& inner, std::function<absl::Status()> step)
      : inner_(inner), step_(std::move(step)) {}

  absl::Status Write(Body body) override { return inner_.Write(body); }
  absl::Status Read(Body body) override { return inner_.Read(body); }
  absl::Status Query(const char* sql, Parameters parameters, RowVisitor visit) override {
    TESSERA_RETURN_IF_ERROR(step_());
    return inner_.Query(sql, parameters, visit);
  }

 private:
  Database& inner_;
  std::function<absl::Status()> step_;
};

TEST_P(CopyTest, ABackupIsOneSnapshotOfAStoreThatIsBeingWritten) {
  const auto reader = Must(OpenReader(url_));
  int id = 1;
  Interrupted busy(*reader, [&] { return WriteBlob(*writer_, ++id); });
  ASSERT_THAT(Backup(busy, backup_), IsOk());
  EXPECT_EQ(CountBlobs(*Must(OpenReader(backup_))), 2);
  EXPECT_GT(CountBlobs(*writer_), 2);
}

TEST_P(CopyTest, AFailedBackupLeavesNoFile) {
  int statements = 0;
  Interrupted failing(*writer_, [&] {
    return ++statements < 4 ? absl::OkStatus() : absl::UnavailableError("gone");
  });
  EXPECT_THAT(Backup(failing, backup_), FailsWith(kUnavailable, "gone"));
  EXPECT_THAT(Backup(*writer_, folder_.path() / "no/backup.db"),
              FailsWith(kUnavailable, "No such file"));
  EXPECT_EQ(FilesInFolder(), 0);
}

TEST_P(CopyTest, ABackupNeverReplacesAFileEvenOneThatAppearsMeanwhile) {
  Interrupted racing(*writer_, [&] {
    std::ofstream(backup_) << "mine";
    return absl::OkStatus();
  });
  EXPECT_THAT(Backup(racing, backup_), FailsWith(kAlreadyExists, "never replaces"));
  EXPECT_THAT(Backup(*writer_, backup_), FailsWith(kAlreadyExists, "never replaces"));
  EXPECT_EQ(std::filesystem::file_size(backup_), 4);
}

TEST_P(CopyTest, RestoreNeedsABackupAndAnEmptyStore) {
  EXPECT_THAT(Restore(backup_, *writer_), FailsWith(kNotFound, backup_));
  ASSERT_THAT(Backup(*writer_, backup_), IsOk());
  EXPECT_THAT(Restore(backup_, *writer_), FailsWith(kAlreadyExists, "already holds a world"));
}

TEST_P(CopyTest, ADamagedBackupRestoresNothing) {
  ASSERT_THAT(Backup(*writer_, backup_), IsOk());
  ASSERT_THAT(WriteSql(*Must(OpenWriter(backup_)), "DROP TABLE events"), IsOk());
  const auto target = Must(OpenWriter(NewStoreUrl(GetParam())));
  EXPECT_THAT(Restore(backup_, *target), Not(IsOk()));
  EXPECT_TRUE(HoldsNothing(*target));
}

INSTANTIATE_TEST_SUITE_P(Engines, DatabaseTest, testing::ValuesIn(kEngines),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Engines, SchemaTest, testing::ValuesIn(kEngines),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Engines, CopyTest, testing::ValuesIn(kEngines),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tessera::store
