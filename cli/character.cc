#include "cli/character.h"

#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>

#include <boost/locale/encoding_utf.hpp>
#include <optional>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/store.h"
#include "common/vectors.h"
#include "orchestrator/store/character_report.h"
#include "tessera/roleplay/v1/record.pb.h"

namespace tessera::cli {
namespace {

namespace protobuf = google::protobuf;

absl::StatusOr<v1::GetCharacterResponse> FetchCharacter(const Context& context,
                                                        const std::string& character) {
  if (boost::locale::conv::utf_to_utf<char>(character) != character) {
    return absl::InvalidArgumentError("the name is not UTF-8: give the character's id");
  }
  v1::GetCharacterRequest request;
  request.set_character(character);
  auto report = ClientFor(context.mesh, context.store_url).Call<v1::GetCharacterResponse>(request);
  if (!absl::IsUnavailable(report.status()) || !KnowsStore(context.mesh, context.store_url)) {
    return report;
  }
  TESSERA_ASSIGN_OR_RETURN(const auto database, OpenStore(context.mesh, context.store_url));
  return store::ReportCharacter(*database, character);
}

std::optional<roleplay::v1::Record> RoleplayRecordOf(const v1::GetCharacterResponse& report) {
  roleplay::v1::Record record;
  const bool is_one =
      report.record_type() == record.GetTypeName() && record.ParseFromString(report.record());
  return is_one ? std::optional(record) : std::nullopt;
}

std::string HexDump(const std::string& bytes) {
  constexpr std::size_t kBytesInLine = 16;
  std::string text;
  for (std::size_t offset = 0; offset < bytes.size(); offset += kBytesInLine) {
    absl::StrAppendFormat(&text, "%04x ", offset);
    for (const unsigned char byte : bytes.substr(offset, kBytesInLine)) {
      absl::StrAppendFormat(&text, " %02x", byte);
    }
    text += "\n";
  }
  return text;
}

std::string RecordText(const v1::GetCharacterResponse& report) {
  protobuf::TextFormat::Printer printer;
  printer.SetUseUtf8StringEscaping(true);
  std::string text;
  if (const std::optional<roleplay::v1::Record> record = RoleplayRecordOf(report)) {
    printer.PrintToString(*record, &text);
    return text;
  }
  // A studio's own message has a full name, and its fields can be shown by number.
  protobuf::UnknownFieldSet fields;
  if (report.record_type().find('.') == std::string::npos ||
      !fields.ParseFromString(report.record())) {
    return HexDump(report.record());
  }
  printer.PrintUnknownFieldsToString(fields, &text);
  return text;
}

std::string CharacterText(const v1::GetCharacterResponse& report) {
  const v1::Vector& at = report.position();
  // Quoted, so that a name cannot forge a line.
  std::string text = absl::StrFormat(
      "Name      \"%s\"\nId        %d\nKind      %s\nState     %s at %.1f, %.1f, %.1f%s%s\n",
      absl::Utf8SafeCEscape(report.name()), report.id(), report.kind(),
      report.online() ? "online," : "offline, left", at.x(), at.y(), at.z(),
      report.scope().empty() ? "" : " in ", report.scope());
  if (report.record_type().empty()) return text + "Record    none\n";
  return absl::StrCat(text, "Record    ", report.record_type(), ", version ",
                      report.record_version(), ", ", report.record().size(), " bytes\n\n",
                      RecordText(report));
}

void WriteRecord(const v1::GetCharacterResponse& report, JsonWriter& json) {
  json.BeginObject().Key("type").String(report.record_type());
  json.Key("version").Integer(report.record_version());
  json.Key("base64").String(absl::Base64Escape(report.record()));
  const std::optional<roleplay::v1::Record> record = RoleplayRecordOf(report);
  protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string fields;
  if (record && protobuf::util::MessageToJsonString(*record, &fields, options).ok()) {
    json.Key("fields").Verbatim(fields);
  }
  json.EndObject();
}

absl::Status PrintCharacter(const Context& context, const std::string& character) {
  TESSERA_ASSIGN_OR_RETURN(const auto report, FetchCharacter(context, character));
  JsonWriter json;
  json.BeginObject().Key("id").String(absl::StrCat(report.id())).Key("name").String(report.name());
  json.Key("kind").String(report.kind()).Key("online").Bool(report.online());
  json.Key("position").Vector(ToVec3(report.position())).Key("scope").String(report.scope());
  if (report.record_type().empty()) {
    json.Key("record").Verbatim("null");
  } else {
    WriteRecord(report, json.Key("record"));
  }
  return context.console.Report(CharacterText(report), json);
}

}  // namespace

void AddCharacterCommand(Subcommand& save) {
  Subcommand& command = save.Add("character", "Print a character and its record, as last saved");
  auto& character = command.Keep<std::string>();
  command.Positional("ID", Text(character), "Its name, as in its ticket, or its id");
  command.TakesMesh().TakesStore();
  command.Example("tessera save character ines", "See where a player is, and what they have done");
  command.Runs([&character](const Context& context) { return PrintCharacter(context, character); });
}

}  // namespace tessera::cli
