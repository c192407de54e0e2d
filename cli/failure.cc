#include "cli/failure.h"

#include <string>

#include "cli/terminal.h"
#include "common/process/exit_code.h"
#include "common/status.h"

namespace tessera::cli {

int ExitCodeFor(const absl::Status& status) {
  if (status.ok()) return kExitDone;
  return absl::IsInvalidArgument(status) ? kExitBadUsage : kExitFailed;
}

void PrintFailure(const absl::Status& status, Console console) {
  const std::string message = Printable(MessageOf(status));
  if (!console.json) return Console::Note("tessera: " + message);
  JsonWriter json;
  json.BeginObject().Key("error").BeginObject();
  json.Key("code").String(absl::StatusCodeToString(status.code()));
  json.Key("message").String(message);
  Console::Note(json.EndObject().EndObject().Take());
}

}  // namespace tessera::cli
