// What is particular to SQLite: its files, its lock and its log.
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "tests/unit/sql/faults.h"
#include "tests/unit/sql/store_fixture.h"

namespace tessera::store {
namespace {

using enum absl::StatusCode;

class SqliteTest : public testing::Test {
 protected:
  const TemporaryFolder folder_;
  const std::string path_ = folder_.path() / "world.db";
  const std::string megabyte_ = std::string(1 << 20, 'x');
};

TEST_F(SqliteTest, StoresInMemoryAreSeparate) {
  const auto first = Must(OpenWriter(":memory:"));
  ASSERT_THAT(WriteBlob(*first, 1), IsOk());
  EXPECT_EQ(CountBlobs(*first), 1);
  EXPECT_EQ(CountBlobs(*Must(OpenWriter(":memory:"))), 0);
  EXPECT_THAT(OpenReader(":memory:").status(), FailsWith(kNotFound, "memory"));
}

TEST_F(SqliteTest, FilesArePrivateAndCommitsAreSynced) {
  const auto writer = Must(OpenWriter(path_));
  for (const char* suffix : {"", "-wal", "-shm", "-lock"}) {
    EXPECT_EQ(std::filesystem::status(path_ + suffix).permissions(), std::filesystem::perms{0600});
  }
  EXPECT_EQ(ReadInteger(*writer, "SELECT * FROM pragma_synchronous"), 2);
  EXPECT_EQ(ReadInteger(*writer, "SELECT * FROM pragma_page_size"), 32768);
}

TEST_F(SqliteTest, RefusesASecondWriterUnderAnyName) {
  const auto writer = Must(OpenWriter(path_));
  const std::string alias = folder_.path() / "alias.db";
  std::filesystem::create_symlink(path_, alias);
  EXPECT_THAT(OpenWriter(path_).status(), FailsWith(kAlreadyExists, "another orchestrator"));
  EXPECT_THAT(OpenWriter(alias).status(), FailsWith(kAlreadyExists, "another orchestrator"));
  EXPECT_THAT(WriteBlob(*writer, 1), IsOk());
}

TEST_F(SqliteTest, AKilledWriterLeavesItsCommitsAndFreesTheLock) {
  ChildProcess child([&] {
    const auto writer = Must(OpenWriter(path_));
    return WriteBlob(*writer, 1).ok() &&
           writer
               ->Write([&] {
                 for (int id = 2; id < 12; ++id) {
                   TESSERA_RETURN_IF_ERROR(InsertBlob(*writer, id, megabyte_));
                 }
                 raise(SIGSTOP);
                 return absl::OkStatus();
               })
               .ok();
  });
  ASSERT_TRUE(child.AwaitPause());
  EXPECT_THAT(OpenWriter(path_).status(), FailsWith(kAlreadyExists, path_));
  child.Kill();
  EXPECT_EQ(CountBlobs(*Must(OpenReader(path_))), 1);
  EXPECT_EQ(CountBlobs(*Must(OpenWriter(path_))), 1);
}

TEST_F(SqliteTest, LeavesOtherFilesAlone) {
  std::ofstream(path_) << megabyte_;
  EXPECT_THAT(OpenWriter(path_).status(), FailsWith(kInvalidArgument, "not a Tessera store"));
  EXPECT_THAT(OpenReader(path_).status(), FailsWith(kInvalidArgument, "not a Tessera store"));
  EXPECT_EQ(std::filesystem::file_size(path_), megabyte_.size());
}

TEST_F(SqliteTest, ExplainsAPathThatCannotBeAStore) {
  EXPECT_THAT(OpenWriter(folder_.path()).status(), FailsWith(kInvalidArgument, "regular file"));
  EXPECT_THAT(OpenWriter(folder_.path() / "no/world.db").status(),
              FailsWith(kUnavailable, "No such file or directory"));
  EXPECT_THAT(OpenWriter("").status(), FailsWith(kInvalidArgument, "path of a SQLite file"));
}

TEST_F(SqliteTest, FilesStayBoundedUnderChurn) {
  const auto writer = Must(OpenWriter(path_));
  for (int id = 0; id < 40; ++id) {
    ASSERT_THAT(writer->Write([&] {
      TESSERA_RETURN_IF_ERROR(InsertBlob(*writer, id, megabyte_));
      return writer->Execute("DELETE FROM blobs WHERE id = $1", {id - 4});
    }),
                IsOk());
  }
  EXPECT_LT(std::filesystem::file_size(path_ + "-wal"), 6 << 20);
  EXPECT_LT(std::filesystem::file_size(path_), 8 << 20);
}

TEST_F(SqliteTest, LosesNothingWhileFilesCannotGrowAndThenHeals) {
  const auto writer = Must(OpenWriter(path_));
  rlimit original;
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &original), 0);
  const rlimit tight = {.rlim_cur = 4 << 20, .rlim_max = original.rlim_max};
  const auto handler = signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  int written = 0;
  while (written < 20 && WriteBlob(*writer, written, megabyte_).ok()) ++written;
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &original), 0);
  signal(SIGXFSZ, handler);

  EXPECT_LT(written, 20);
  EXPECT_THAT(WriteBlob(*writer, written, megabyte_), IsOk());
  EXPECT_EQ(ReadInteger(*Must(OpenReader(path_)), "SELECT SUM(LENGTH(data)) FROM blobs"),
            (written + 1) << 20);
}

}  // namespace
}  // namespace tessera::store
