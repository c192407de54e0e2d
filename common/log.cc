#include "common/log.h"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cstdlib>

#include "common/json.h"

namespace tessera::log {
namespace {

struct Destination {
  spdlog::logger logger;
  bool json = false;
};

// Set once, before other threads start, and never freed: they may log while the process exits.
Destination* destination = nullptr;

std::string_view Environment(const char* name, std::string_view fallback) {
  const char* value = std::getenv(name);
  return value == nullptr ? fallback : value;
}

std::string JsonMembers(std::string_view message, std::initializer_list<Field> fields) {
  JsonWriter json;
  json.BeginObject().Key("process").String(destination->logger.name());
  json.Key("message").String(message);
  for (const Field& field : fields) {
    json.Key(field.key());
    field.is_text() ? json.String(field.value()) : json.Verbatim(field.value());
  }
  const std::string object = json.EndObject().Take();
  return object.substr(1, object.size() - 2);
}

std::string Text(std::string_view message, std::initializer_list<Field> fields) {
  std::string line(message);
  for (const Field& field : fields) {
    // Quoted, so that a name from outside cannot forge a line.
    const std::string value =
        field.is_text() ? JsonWriter().String(field.value()).Take() : field.value();
    line.append(" ").append(field.key()).append("=").append(value);
  }
  return line;
}

void Write(spdlog::level::level_enum level, std::string_view message,
           std::initializer_list<Field> fields) {
  if (destination == nullptr || !destination->logger.should_log(level)) return;
  const std::string line = destination->json ? JsonMembers(message, fields) : Text(message, fields);
  destination->logger.log(level, spdlog::string_view_t(line));
}

}  // namespace

Field::Field(std::string_view key, double number)
    : key_(key), value_(JsonWriter().Number(number).Take()) {}

void Start(std::string_view process) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const bool json = Environment("TESSERA_LOG_FORMAT", terminal ? "text" : "json") != "text";
  spdlog::logger logger(std::string(process),
                        std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  if (json) {
    logger.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                       spdlog::pattern_time_type::utc);
  } else {
    logger.set_pattern("%H:%M:%S.%e %^%-7l%$ %-12n %v");
  }
  const std::string_view level = Environment("TESSERA_LOG_LEVEL", "info");
  if (level == "warning") logger.set_level(spdlog::level::warn);
  if (level == "error") logger.set_level(spdlog::level::err);
  destination = new Destination{std::move(logger), json};
}

void Info(std::string_view message, std::initializer_list<Field> fields) {
  Write(spdlog::level::info, message, fields);
}

void Warning(std::string_view message, std::initializer_list<Field> fields) {
  Write(spdlog::level::warn, message, fields);
}

void Error(std::string_view message, std::initializer_list<Field> fields) {
  Write(spdlog::level::err, message, fields);
}

}  // namespace tessera::log
