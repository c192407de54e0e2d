// Keeps view_vectors.jsonl true: sections of every sort, and the view that each must leave.
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "common/ids.h"
#include "common/json.h"
#include "gateway/interest/chunk_writer.h"
#include "tessera/client/view.h"

namespace tessera::replication {
namespace {

using client::ByteWriter;
using client::Replica;
using client::ViewItem;
using gateway::ChunkWriter;
using internal::Motion;

constexpr double kVectorTickHz = 60;
constexpr std::string_view kAnn{
    "\xfb\xff"
    "Ann\0\0\0",
    8};
constexpr std::string_view kAnnHealed{
    "\x2c\x01"
    "Ann\0\0\0",
    8};
constexpr bool kComplete = true;
constexpr bool kIncomplete = false;

struct VectorCase {
  std::string name;
  std::vector<std::string> sections;
  bool ends_malformed = false;
};

client::Schema VectorSchema() {
  return {.tick_hz = kVectorTickHz,
          .kinds = {{"walker", {{"health", FieldType::kSigned, 2}, {"name", FieldType::kText, 6}}},
                    {"ship"}},
          .events = {{"hit", {{"damage", FieldType::kUnsigned, 1}}}}};
}

std::string Varints(std::initializer_list<std::uint64_t> numbers) {
  std::string bytes;
  for (const std::uint64_t number : numbers) ByteWriter(bytes).Varint(number);
  return bytes;
}

std::string Header(std::uint64_t ticks, bool is_complete) {
  return Varints({2 * ticks + (is_complete ? 1 : 0)});
}

std::string BytesOf(ChunkWriter& chunk) {
  std::string bytes;
  chunk.MoveTo(bytes);
  return bytes;
}

std::string SnapshotItem(std::uint64_t handle, const Vec3& center, Tick tick, ChunkWriter& chunk) {
  std::string item = Varints({Raw(ViewItem::kSnapshot), handle});
  for (const double along : {center.x, center.y, center.z}) ByteWriter(item).Fixed(along);
  return item + Varints({Raw(tick)}) + BytesOf(chunk);
}

std::string ChangesItem(std::uint64_t handle, ChunkWriter& chunk) {
  return Varints({Raw(ViewItem::kChanges) + handle}) + BytesOf(chunk);
}

Replica AnnAt(const internal::Course& course, Tick tick = {}) {
  return {.motion = Motion::From(course, tick),
          .id = MintedId(WorkerId{65'000}, 3, 70'000),
          .owner = 7,
          .record = std::string(kAnn)};
}

// Opens handle 0, at tick 1,000, with Ann standing in slot 0.
std::string Opening() {
  ChunkWriter chunk;
  chunk.Enter(0, AnnAt({.position = {64, 0, -128}, .yaw = 64}), Tick{1000});
  return Header(1000, kComplete) + SnapshotItem(0, {32, 0, 32}, Tick{1000}, chunk);
}

VectorCase ChangesCase() {
  const Motion standing{{.position = {64, 0, -128}, .yaw = 64}};
  const Motion walking{{{66, 0, -128}, {100, 0, -301}, internal::kYawAhead}, Tick{1001}};
  const Motion jumping{{{115, 3, -280}, {84, 400, -301}, 200}, Tick{1032}};
  v1::KindSchema walker;
  walker.add_fields()->set_size(2);
  walker.add_fields()->set_size(6);

  ChunkWriter chunk;
  std::vector sections = {Opening(), std::string()};
  const auto end_section = [&](std::uint64_t ticks) {
    sections.push_back(Header(ticks, kComplete) + ChangesItem(0, chunk));
  };
  sections.push_back(Header(0, kComplete) + Varints({Raw(ViewItem::kWorkers), 2}) +
                     Varints({7, 2}) + "w1" + Varints({300, 2}) + "w2");
  chunk.Move(0, standing, walking, Tick{1002}, kVectorTickHz);
  end_section(2);
  chunk.Move(0, walking, jumping, Tick{1032}, kVectorTickHz);
  chunk.SetFields(0, walker, kAnn, kAnnHealed);
  chunk.SetOwner(0, 300);
  chunk.Event(0, {-640, 32, 1}, "\x09");
  end_section(30);
  Replica heir = AnnAt({{-900, 0, 900}, {64, 0, 0}, 0}, Tick{1010});
  heir.id = EntityId{5};
  chunk.Enter(0, heir, Tick{1040});
  end_section(8);
  chunk.Leave(0, /*to_another_region=*/false);
  end_section(1);
  return {"every change", sections};
}

VectorCase RidersCase() {
  const auto root = static_cast<float>(std::sqrt(0.5));
  const Replica ship{.motion = {{{0, 0, 0}, {640, 0, 0}}, Tick{40}},
                     .id = EntityId{1},
                     .kind = 1,
                     .attitude = internal::Attitude{0, root, 0, root}};
  const Replica dinghy{.motion = {{.position = {0, 64, 320}}},
                       .id = EntityId{2},
                       .carrier = ship.id,
                       .kind = 1,
                       .attitude = internal::Attitude{0, 0, 0, 1}};
  Replica rower = AnnAt({{64, 0, 0}, {0, 0, 64}, 32}, Tick{100});
  rower.carrier = dinghy.id;

  ChunkWriter chunk;
  chunk.Enter(0, rower, Tick{100});
  chunk.Enter(1, ship, Tick{100});
  chunk.Enter(40, dinghy, Tick{100});
  std::vector sections = {Header(100, kComplete) +
                          SnapshotItem(200, {1e7, 0, 0}, Tick{100}, chunk)};
  chunk.SetAttitude(1, {0.5F, 0.5F, 0.5F, 0.5F});
  sections.push_back(Header(60, kComplete) + ChangesItem(200, chunk));
  sections.push_back(Header(0, kComplete) + Varints({Raw(ViewItem::kCloseAll)}));
  return {"riders", sections};
}

VectorCase RegionsCase() {
  ChunkWriter chunk;
  std::vector sections = {Opening()};
  chunk.Enter(3, AnnAt({.position = {-1000, 0, 0}}), Tick{1005});
  sections.push_back(Header(5, kIncomplete) + SnapshotItem(1, {64, 0, 32}, Tick{1005}, chunk));
  chunk.Leave(0, /*to_another_region=*/true);
  std::string replay = Varints({Raw(ViewItem::kReplay), 0, 2, 4}) + BytesOf(chunk);
  chunk.Event(0, {0, 0, 0}, "\x01");
  replay += Varints({2}) + BytesOf(chunk);
  sections.push_back(Header(2, kComplete) + replay);
  chunk.Leave(3, /*to_another_region=*/true);
  sections.push_back(Header(1, kIncomplete) + ChangesItem(1, chunk));
  sections.push_back(Header(119, kIncomplete));
  sections.push_back(Header(1, kIncomplete));
  return {"one entity in two regions, and in none", sections};
}

VectorCase PartsCase() {
  ChunkWriter chunk;
  chunk.Enter(0, AnnAt({.position = {1, 2, 3}}), Tick{9});
  const std::string item = SnapshotItem(0, {-32, 32, 0}, Tick{9}, chunk);
  const std::string first = Varints({Raw(ViewItem::kFirstPart), item.size()}) + item.substr(0, 10);
  const std::string next = Varints({Raw(ViewItem::kNextPart)});
  chunk.Event(0, {0, 0, 0}, "\x02");
  return {"parts",
          {Header(9, kIncomplete) + first, Header(1, kIncomplete) + first,
           Header(1, kIncomplete) + next + item.substr(10, 10),
           Header(1, kComplete) + next + item.substr(20) + ChangesItem(0, chunk),
           Header(1, kComplete) + Varints({Raw(ViewItem::kClose), 0})}};
}

std::vector<VectorCase> VectorCases() {
  std::vector cases = {ChangesCase(), RidersCase(), RegionsCase(), PartsCase()};
  const auto malformed = [&](std::string name, const std::string& items) {
    cases.push_back({std::move(name), {Opening(), Header(1, kComplete) + items}, true});
  };
  ChunkWriter chunk;
  malformed("an unknown item", Varints({7}));
  malformed("a region that is not open", ChangesItem(1, chunk));
  malformed("a part of nothing", Varints({Raw(ViewItem::kNextPart), 0}));
  malformed("a snapshot from the future", SnapshotItem(1, {}, Tick{1002}, chunk));
  chunk.SetOwner(1, 7);
  malformed("an empty slot", ChangesItem(0, chunk));
  chunk.Event(1, {}, "\x01");
  malformed("an unknown event", ChangesItem(0, chunk));
  chunk.Enter(1, AnnAt({}), Tick{1001});
  malformed("one entity in two slots", ChangesItem(0, chunk));
  chunk.Enter(0, AnnAt({}), Tick{1001});
  malformed("a chunk that is cut short", ChangesItem(0, chunk).substr(0, 8));
  return cases;
}

void WriteFields(const client::Record& record, JsonWriter& json) {
  json.Key("fields").BeginObject();
  for (const client::FieldSchema& field : record.schema()) {
    json.Key(field.name);
    if (const auto text = record.Text(field.name)) json.String(*text);
    if (const auto number = record.Number(field.name)) json.Number(*number);
  }
  json.EndObject();
}

void WritePosition(const Vec3& position, JsonWriter& json) {
  json.Key("position").BeginArray();
  json.Number(position.x).Number(position.y).Number(position.z).EndArray();
}

void WriteIds(std::string_view key, std::span<const EntityId> ids, JsonWriter& json) {
  json.Key(key).BeginArray();
  for (const EntityId id : ids) json.String(std::to_string(Raw(id)));
  json.EndArray();
}

void WriteView(const client::View& view, JsonWriter& json) {
  json.Key("tick").Integer(Raw(view.tick())).Key("complete").Bool(view.is_complete());
  WriteIds("entered", view.entered(), json);
  WriteIds("left", view.left(), json);
  json.Key("events").BeginArray();
  for (const client::SeenEvent& event : view.events()) {
    json.BeginObject().Key("type").Integer(event.type);
    WritePosition(event.position, json);
    WriteFields(event.fields, json);
    json.EndObject();
  }
  json.EndArray().Key("entities").BeginArray();
  for (const client::SeenEntity& entity : view.Entities(static_cast<double>(Raw(view.tick())))) {
    json.BeginObject().Key("id").String(std::to_string(Raw(entity.id)));
    json.Key("kind").Integer(entity.kind).Key("worker").String(entity.worker);
    if (entity.carrier) json.Key("carrier").String(std::to_string(Raw(*entity.carrier)));
    WritePosition(entity.position, json);
    json.Key("yawDegrees").Number(entity.yaw_degrees);
    WriteFields(entity.fields, json);
    json.EndObject();
  }
  json.EndArray();
}

template <typename Type>
void WriteTypes(std::string_view key, const std::vector<Type>& types, JsonWriter& json) {
  json.Key(key).BeginArray();
  for (const Type& type : types) {
    json.BeginObject().Key("name").String(type.name).Key("fields").BeginArray();
    for (const client::FieldSchema& field : type.fields) {
      json.BeginObject().Key("name").String(field.name).Key("type").Integer(Raw(field.type));
      json.Key("size").Integer(field.size).EndObject();
    }
    json.EndArray().EndObject();
  }
  json.EndArray();
}

std::string WriteVectors() {
  const client::Schema schema = VectorSchema();
  JsonWriter json;
  json.BeginObject().Key("tickHz").Number(schema.tick_hz);
  WriteTypes("kinds", schema.kinds, json);
  WriteTypes("events", schema.events, json);
  json.EndObject().EndLine();
  for (const VectorCase& story : VectorCases()) {
    client::View view(schema);
    for (const std::string& section : story.sections) {
      const bool is_sound = view.Apply(section);
      EXPECT_NE(is_sound, story.ends_malformed && &section == &story.sections.back()) << story.name;
      json.BeginObject().Key("case").String(story.name);
      json.Key("section").String(absl::BytesToHexString(section)).Key("ok").Bool(is_sound);
      if (is_sound) WriteView(view, json);
      json.EndObject().EndLine();
    }
  }
  return json.Take();
}

TEST(ViewVectors, TheFileSaysWhatTheEncoderWritesAndTheDecoderReads) {
  std::ostringstream committed;
  committed << std::ifstream(TESSERA_VIEW_VECTORS).rdbuf();
  const std::string actual = WriteVectors();
  if (committed.str() == actual) return;
  const std::string path = testing::TempDir() + "view_vectors.jsonl";
  std::ofstream(path) << actual;
  FAIL() << "The format has changed: compare " << path << " with " << TESSERA_VIEW_VECTORS;
}

}  // namespace
}  // namespace tessera::replication
