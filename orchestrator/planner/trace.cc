#include "orchestrator/planner/trace.h"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/geometry/spec.h"
#include "common/json.h"
#include "common/status.h"

namespace tessera::planner {
namespace {

using rapidjson::Value;

constexpr double kLargestMeasure = 1e18;
constexpr double kLargestCoordinate = 1e9;
constexpr int kDecimals = 9;
// Some editors and shells begin a file with it.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Converts numbers itself, since RapidJSON 1.1.0's conversion is unsafe on outside input.
class Builder : public rapidjson::Document {
 public:
  bool RawNumber(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    double number = std::numeric_limits<double>::infinity();
    std::from_chars(text, text + length, number);
    return Double(number);
  }
};

absl::Status Refuse(const std::string& what, const std::string& expected) {
  return absl::InvalidArgumentError(absl::StrCat(what, ": expected ", expected));
}

absl::Status Parse(const std::string& line, Builder& document) {
  // Iteratively, so that no depth of nesting overflows the stack.
  constexpr unsigned kFlags =
      rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;
  rapidjson::ParseResult result;
  auto generate = [&](rapidjson::Document& /*same*/) {
    const std::size_t start = line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    rapidjson::StringStream stream(line.c_str() + start);
    result = rapidjson::Reader().Parse<kFlags>(stream, document);
    return !result.IsError();
  };
  document.Populate(generate);
  if (result.IsError()) {
    return absl::InvalidArgumentError(absl::StrFormat("not valid JSON at byte %d: %s",
                                                      result.Offset(),
                                                      rapidjson::GetParseError_En(result.Code())));
  }
  if (line.find('\0') != std::string::npos)
    return absl::InvalidArgumentError("not valid JSON: it has a NUL byte");
  return document.IsObject() ? absl::OkStatus()
                             : absl::InvalidArgumentError("expected a JSON object");
}

// Null if there is no such member.
const Value& MemberOf(const Value& object, const char* key) {
  static const Value absent;
  if (!object.IsObject()) return absent;
  const auto member = object.FindMember(key);
  return member != object.MemberEnd() ? member->value : absent;
}

bool IsWithin(const Value& value, double least, double most) {
  return value.IsNumber() && value.GetDouble() >= least && value.GetDouble() <= most;
}

bool IsWholeWithin(const Value& value, double least, double most) {
  return IsWithin(value, least, most) && value.GetDouble() == std::floor(value.GetDouble());
}

bool ReadVector(const Value& value, double least, Vec3& vector) {
  const auto fits = [least](const Value& part) {
    return IsWithin(part, least, kLargestCoordinate);
  };
  if (!value.IsArray() || value.Size() != 3 || !std::all_of(value.Begin(), value.End(), fits))
    return false;
  vector = {value[0].GetDouble(), value[1].GetDouble(), value[2].GetDouble()};
  return true;
}

absl::Status ReadContainers(const Value& list, TraceHeader& header) {
  if (!list.IsArray() || list.Empty() || list.Size() > kMaxContainers) {
    return Refuse("containers", absl::StrCat("an array of 1 to ", kMaxContainers, " containers"));
  }
  for (const Value& entry : list.GetArray()) {
    const auto refuse = [&](const char* key, const char* expected) {
      return Refuse(absl::StrCat("containers[", header.containers.size(), "].", key), expected);
    };
    TraceHeader::Container container;
    const Value& id = MemberOf(entry, "id");
    if (!id.IsString()) return refuse("id", "a string");
    container.id.assign(id.GetString(), id.GetStringLength());
    if (!ReadVector(MemberOf(entry, "center"), -kLargestCoordinate, container.center))
      return refuse("center", "three numbers from -1e9 to 1e9");
    if (!ReadVector(MemberOf(entry, "size"), 0, container.size))
      return refuse("size", "three numbers from 0 to 1e9");
    header.containers.push_back(std::move(container));
  }
  return absl::OkStatus();
}

absl::Status ReadLinks(const Value& list, TraceHeader& header) {
  if (!list.IsArray()) return Refuse("links", "an array");
  const auto last = static_cast<double>(header.containers.size() - 1);
  for (const Value& link : list.GetArray()) {
    if (!link.IsArray() || link.Size() != 2 || !IsWholeWithin(link[0], 0, last) ||
        !IsWholeWithin(link[1], 0, last)) {
      return Refuse(absl::StrCat("links[", header.links.size(), "]"),
                    absl::StrCat("two container numbers from 0 to ", header.containers.size() - 1));
    }
    header.links.emplace_back(static_cast<Index>(link[0].GetDouble()),
                              static_cast<Index>(link[1].GetDouble()));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<float>> ReadMeasures(const Value& step, const char* key,
                                                std::size_t count, const char* each) {
  const Value& list = MemberOf(step, key);
  if (!list.IsArray() || list.Size() != count) {
    return Refuse(key, absl::StrCat("an array of ", count, " numbers, one for each ", each,
                                    list.IsArray() ? absl::StrCat(", not ", list.Size()) : ""));
  }
  std::vector<float> measures;
  measures.reserve(count);
  for (const Value& value : list.GetArray()) {
    if (!IsWithin(value, 0, kLargestMeasure))
      return Refuse(absl::StrCat(key, "[", measures.size(), "]"), "a number from 0 to 1e18");
    measures.push_back(static_cast<float>(value.GetDouble()));
  }
  return measures;
}

void WriteMeasures(JsonWriter& json, std::span<const float> measures) {
  json.BeginArray();
  for (const float measure : measures) json.Number(measure, kDecimals);
  json.EndArray();
}

}  // namespace

absl::StatusOr<TraceHeader> ParseTraceHeader(const std::string& line) {
  Builder document;
  TESSERA_RETURN_IF_ERROR(Parse(line, document));
  TraceHeader header;
  TESSERA_RETURN_IF_ERROR(ReadContainers(MemberOf(document, "containers"), header));
  TESSERA_RETURN_IF_ERROR(ReadLinks(MemberOf(document, "links"), header));
  return header;
}

absl::StatusOr<TraceStep> ParseTraceStep(const std::string& line, const TraceHeader& header) {
  Builder document;
  TESSERA_RETURN_IF_ERROR(Parse(line, document));
  const Value& workers = MemberOf(document, "workers");
  if (!IsWholeWithin(workers, 1, kMaxTraceWorkers))
    return Refuse("workers", absl::StrCat("a whole number from 1 to ", kMaxTraceWorkers));
  TraceStep step{.workers = static_cast<std::uint32_t>(workers.GetDouble())};
  TESSERA_ASSIGN_OR_RETURN(step.load,
                           ReadMeasures(document, "load", header.containers.size(), "container"));
  TESSERA_ASSIGN_OR_RETURN(step.traffic,
                           ReadMeasures(document, "traffic", header.links.size(), "link"));
  return step;
}

std::string ToLine(const TraceHeader& header) {
  JsonWriter json;
  json.BeginObject().Key("containers").BeginArray();
  for (const TraceHeader::Container& container : header.containers) {
    json.BeginObject().Key("id").String(container.id);
    json.Key("center").Vector(container.center).Key("size").Vector(container.size).EndObject();
  }
  json.EndArray().Key("links").BeginArray();
  for (const auto& [a, b] : header.links) json.BeginArray().Integer(a).Integer(b).EndArray();
  return json.EndArray().EndObject().EndLine().Take();
}

std::string ToLine(const TraceStep& step) {
  JsonWriter json;
  json.BeginObject().Key("workers").Integer(step.workers);
  WriteMeasures(json.Key("load"), step.load);
  WriteMeasures(json.Key("traffic"), step.traffic);
  return json.EndObject().EndLine().Take();
}

TraceRecorder::TraceRecorder(const Fleet& fleet, const Geometry& geometry) {
  for (const Placement& placement : fleet.placements) {
    const ContainerKey container = placement.container;
    if (ScopeOf(container) != kPublicScope || !geometry.Contains(container)) continue;
    const auto number = static_cast<Index>(containers_.size());
    for (const ContainerKey neighbour : geometry.NeighboursOf(container)) {
      const auto earlier = std::ranges::lower_bound(containers_, neighbour);
      if (earlier == containers_.end() || *earlier != neighbour) continue;
      link_of_[{neighbour, container}] = header_.links.size();
      header_.links.emplace_back(earlier - containers_.begin(), number);
    }
    const Box box = geometry.BoxOf(container);
    header_.containers.push_back({geometry.IdOf(container), box.center, box.size});
    containers_.push_back(container);
  }
  step_.load.resize(containers_.size());
}

const TraceStep& TraceRecorder::Record(const Fleet& fleet, const Sample& sample) {
  step_.workers =
      std::max<std::uint32_t>(std::ranges::count(fleet.workers, false, &FleetWorker::leaving), 1);
  for (std::size_t number = 0; number < containers_.size(); ++number) {
    const Index index = fleet.IndexOf(containers_[number]);
    if (index == kNoIndex) {
      step_.load[number] = 0;
    } else if (sample.readings[index].fresh) {
      step_.load[number] = sample.readings[index].load.Peak();
    }
  }
  step_.traffic.assign(header_.links.size(), 0);
  for (const Seam& seam : sample.seams) {
    const auto link = link_of_.find(std::pair<ContainerKey, ContainerKey>(
        std::minmax(fleet.placements[seam.a].container, fleet.placements[seam.b].container)));
    if (link != link_of_.end()) step_.traffic[link->second] += seam.traffic;
  }
  return step_;
}

}  // namespace tessera::planner
