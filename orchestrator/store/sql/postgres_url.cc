#include "orchestrator/store/sql/postgres_url.h"

#include <libpq-fe.h>

#include <memory>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace tessera::store {
namespace {

std::string OptionValue(const PQconninfoOption* options, std::string_view keyword) {
  for (; options->keyword != nullptr; ++options) {
    if (options->keyword == keyword && options->val != nullptr) return options->val;
  }
  return "";
}

absl::Status Malformed() {
  return absl::InvalidArgumentError(
      "the URL is malformed: expected postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, "
      "with libpq's options, and with characters such as @ / % in the password percent-encoded");
}

}  // namespace

absl::StatusOr<std::string> DescribePostgresUrl(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (options == nullptr) return Malformed();
  const std::string port = OptionValue(options.get(), "port");
  const std::string place =
      absl::StrCat(OptionValue(options.get(), "host"), port.empty() ? "" : ":", port, "/",
                   OptionValue(options.get(), "dbname"));
  // A bare @ or / in a password parses, but spills the password into these fields.
  if (place.find('@') != std::string::npos) return Malformed();
  if (port.find_first_not_of("0123456789,") != std::string::npos) return Malformed();
  return "postgresql://" + place;
}

}  // namespace tessera::store
