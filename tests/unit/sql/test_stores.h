// Fresh stores of either engine for tests, and the PostgreSQL server behind them.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include "orchestrator/store/sql/schema.h"

namespace tessera::store {

// Everything here throws std::runtime_error on failure, which fails the test.

// Removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// A real server that listens only on a socket in a private folder. It dies with the thread that
// started it, so start it from the main one.
class PostgresServer {
 public:
  // Starts it. Settings are NAME=VALUE; a benchmark passes none, to keep commits durable.
  explicit PostgresServer(std::vector<std::string> settings = {"fsync=off"});
  PostgresServer(const PostgresServer&) = delete;
  PostgresServer& operator=(const PostgresServer&) = delete;
  ~PostgresServer();

  // Made on first use, and shared by the tests of a program.
  static PostgresServer& Shared();

  // Stop ends every session. Start returns once the same data is served at the same URLs.
  void Stop();
  void Start();

  // The URL of a new, blank database. A later `&host=FOLDER` redirects it.
  std::string NewDatabase();

  // A folder's socket, by PostgreSQL's naming.
  static std::filesystem::path SocketIn(const std::filesystem::path& folder);
  const std::filesystem::path& folder() const { return folder_.path(); }

 private:
  pid_t Spawn(const std::string& program, const std::vector<std::string>& arguments) const;
  std::string UrlOf(const std::string& database) const;
  [[noreturn]] void Fail(const std::string& what) const;

  const TemporaryFolder folder_;
  const std::vector<std::string> settings_;
  pid_t pid_ = 0;
  int databases_ = 0;
};

// The URL of a store that does not exist yet. It lasts until the program ends.
std::string NewStoreUrl(Engine engine);

// For INSTANTIATE_TEST_SUITE_P(Engines, Suite, testing::ValuesIn(kEngines),
//                              testing::PrintToStringParamName()).
inline constexpr Engine kEngines[] = {Engine::kSqlite, Engine::kPostgres};
void PrintTo(Engine engine, std::ostream* stream);

}  // namespace tessera::store
