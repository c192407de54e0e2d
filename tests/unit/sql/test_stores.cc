#include "tests/unit/sql/test_stores.h"

#include <fcntl.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/status.h"
#include "orchestrator/store/sql/postgres_session.h"

namespace tessera::store {
namespace {

constexpr std::chrono::seconds kPatience{60};
constexpr const char* kPort = "5432";

std::filesystem::path FindProgram(const std::string& name) {
  std::error_code missing;
  for (const auto& version : std::filesystem::directory_iterator("/usr/lib/postgresql", missing)) {
    if (std::filesystem::exists(version.path() / "bin/initdb")) {
      return version.path() / "bin" / name;
    }
  }
  throw std::runtime_error("these tests need Debian's postgresql package");
}

// PostgreSQL refuses to run as root.
bool IsRoot() { return geteuid() == 0; }

const passwd& Nobody() {
  const passwd* user = getpwnam("nobody");
  if (user == nullptr) throw std::runtime_error("there is no user named nobody");
  return *user;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "tessera-store-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

PostgresServer::PostgresServer(std::vector<std::string> settings) : settings_(std::move(settings)) {
  if (IsRoot() && chown(folder().c_str(), Nobody().pw_uid, Nobody().pw_gid) != 0) {
    Fail("cannot give the folder to nobody");
  }
  const pid_t initdb = Spawn("initdb", {"--pgdata=data", "--username=tessera", "--auth=trust",
                                        "--encoding=UTF8", "--no-locale", "--no-sync"});
  int status = 0;
  if (waitpid(initdb, &status, 0) != initdb || status != 0) Fail("initdb failed");
  Start();
}

PostgresServer::~PostgresServer() { Stop(); }

PostgresServer& PostgresServer::Shared() {
  static PostgresServer server;
  return server;
}

void PostgresServer::Stop() {
  if (pid_ == 0) return;
  kill(pid_, SIGINT);
  waitpid(std::exchange(pid_, 0), nullptr, 0);
}

void PostgresServer::Start() {
  if (pid_ != 0) return;
  std::vector<std::string> arguments = {"-D", "data", "-h", "", "-k", folder(), "-p", kPort};
  for (const std::string& setting : settings_) arguments.push_back("--" + setting);
  pid_ = Spawn("postgres", arguments);

  PostgresSession session(UrlOf("postgres"), kPatience);
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!session.Connect().ok()) {
    if (waitpid(pid_, nullptr, WNOHANG) == pid_) pid_ = 0;
    if (pid_ == 0 || std::chrono::steady_clock::now() > deadline) {
      Stop();
      Fail("PostgreSQL did not start");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

std::string PostgresServer::NewDatabase() {
  const std::string name = absl::StrCat("world_", ++databases_);
  PostgresSession session(UrlOf("postgres"), kPatience);
  absl::Status status = session.Connect();
  if (status.ok()) status = session.Run(("CREATE DATABASE " + name).c_str());
  if (!status.ok()) Fail(MessageOf(status));
  return UrlOf(name);
}

std::filesystem::path PostgresServer::SocketIn(const std::filesystem::path& folder) {
  return folder / absl::StrCat(".s.PGSQL.", kPort);
}

pid_t PostgresServer::Spawn(const std::string& program,
                            const std::vector<std::string>& arguments) const {
  std::vector<std::string> command = {"setpriv", "--pdeathsig=QUIT"};
  if (IsRoot()) {
    command.push_back(absl::StrCat("--reuid=", Nobody().pw_uid));
    command.push_back(absl::StrCat("--regid=", Nobody().pw_gid));
    command.emplace_back("--clear-groups");
  }
  command.push_back(FindProgram(program));
  command.insert(command.end(), arguments.begin(), arguments.end());
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder().c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT | O_APPEND,
                                   0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) Fail("cannot run setpriv");
  return pid;
}

std::string PostgresServer::UrlOf(const std::string& database) const {
  return absl::StrCat("postgresql:///", database, "?user=tessera&port=", kPort,
                      "&host=", folder().string());
}

void PostgresServer::Fail(const std::string& what) const {
  std::ostringstream message;
  message << what << "\n" << std::ifstream(folder() / "log").rdbuf();
  throw std::runtime_error(message.str());
}

std::string NewStoreUrl(Engine engine) {
  if (engine == Engine::kPostgres) return PostgresServer::Shared().NewDatabase();
  static const TemporaryFolder folder;
  static int files = 0;
  return folder.path() / absl::StrCat("world-", ++files, ".db");
}

void PrintTo(Engine engine, std::ostream* stream) {
  *stream << (engine == Engine::kPostgres ? "Postgres" : "Sqlite");
}

}  // namespace tessera::store
