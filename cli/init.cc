#include "cli/init.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/embedded.h"
#include "common/config/world_file.h"
#include "common/process/shell_word.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

namespace fs = std::filesystem;

// A new repository often has these already, and the game builds without them.
bool IsOptional(const EmbeddedFile& file) {
  return file.name == "README.md" || file.name == ".gitignore";
}

// A link counts, even if it leads nowhere.
bool IsTaken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

// The world takes its folder's name, if a world can have that name.
std::string NamedWorld(std::string_view text, const fs::path& folder) {
  const std::string name = (folder / "").parent_path().filename();
  // A string of JSON is also one of TOML.
  const std::string quoted = JsonWriter().String(name).Take();
  const std::string named = absl::StrReplaceAll(std::string(text), {{R"("starter")", quoted}});
  return ParseWorldFile(named, "", {}).ok() ? named : std::string(text);
}

absl::Status WriteNewFile(const fs::path& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "wx");
  if (file != nullptr) {
    const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
    if (std::fclose(file) == 0 && written) return absl::OkStatus();
  }
  const std::string cause = std::strerror(errno);
  if (file != nullptr) std::remove(path.c_str());
  return absl::InternalError(absl::StrCat("cannot write ", path.string(), ": ", cause));
}

absl::Status CheckRoom(const fs::path& folder, const fs::path& whole_path) {
  // It takes them for separators, escapes or quotes.
  if (whole_path.string().find_first_of(";\\\"\n") != std::string::npos) {
    return absl::InvalidArgumentError(absl::StrCat(
        "CMake cannot build in ", whole_path.string(),
        "; choose a path without semicolons, backslashes, double quotes or line ends"));
  }
  std::vector<std::string> taken;
  for (const EmbeddedFile& file : StarterFiles()) {
    if (!IsOptional(file) && IsTaken(folder / file.name)) taken.emplace_back(file.name);
  }
  if (taken.empty()) return absl::OkStatus();
  return absl::AlreadyExistsError(
      absl::StrCat(whole_path.string(), " has ", absl::StrJoin(taken, ", "),
                   " already, so nothing was written; name a new folder: `tessera init my-game`"));
}

// Writes all that is missing, or nothing. Returns the names.
absl::StatusOr<std::vector<std::string>> WriteStarter(const fs::path& folder) {
  std::error_code error;
  const fs::path whole_path = fs::absolute(folder, error).lexically_normal();
  TESSERA_RETURN_IF_ERROR(CheckRoom(folder, whole_path));
  if (!error) fs::create_directories(folder, error);
  if (error) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot make the folder \"", folder.string(), "\": ", error.message()));
  }
  std::vector<std::string> written;
  for (const EmbeddedFile& file : StarterFiles()) {
    if (IsOptional(file) && IsTaken(folder / file.name)) continue;
    const std::string text =
        file.name == "world.toml" ? NamedWorld(file.text, whole_path) : std::string(file.text);
    if (absl::Status status = WriteNewFile(folder / file.name, text); !status.ok()) {
      for (const std::string& name : written) fs::remove(folder / name, error);
      return status;
    }
    written.emplace_back(file.name);
  }
  return written;
}

std::string NextSteps(const fs::path& folder) {
  std::error_code error;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", error).parent_path().parent_path();
  const bool installed = fs::exists(prefix / "include/tessera/tessera.h", error);
  std::string text = installed ? "Next:\n"
                               : "This `tessera` is not an installed one, so first run `./dev "
                                 "install ~/tessera` in Tessera's folder. Then:\n";
  if (folder != ".") {
    const bool like_an_option = folder.string().starts_with('-');
    absl::StrAppend(&text, "  cd ", ShellWord(like_an_option ? "." / folder : folder), "\n");
  }
  const std::string home = installed ? ShellWord(prefix) : "$HOME/tessera";
  return absl::StrCat(text,
                      "  cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=", home,
                      "\n  cmake --build build\n  tessera up world.toml --worker build/game\n");
}

absl::Status Init(const fs::path& folder, Console console) {
  TESSERA_ASSIGN_OR_RETURN(const std::vector<std::string> written, WriteStarter(folder));
  JsonWriter json;
  json.BeginObject().Key("folder").String(folder.string()).Key("files").Strings(written);
  return console.Report(
      absl::StrCat("Wrote ", absl::StrJoin(written, ", "), ".\n\n", NextSteps(folder)), json);
}

}  // namespace

void AddInitCommand(Subcommand& root) {
  Subcommand& command = root.Add("init", "Write a starter game and its world file");
  fs::path& folder = command.Keep<fs::path>() = ".";
  command.Positional("DIR", Text(folder), "Made if need be; this folder by default")
      .Optional()
      .Offers(Offer::kFolders);
  command.Example("tessera init my-game", "Begin a game in a new folder");
  command.Runs([&folder](const Context& context) { return Init(folder, context.console); });
}

}  // namespace tessera::cli
