// Gives arbitrary sections to a client's view, and checks that it stays consistent.
#include <cstdlib>
#include <set>

#include "tessera/client/bytes.h"
#include "tessera/client/view.h"
#include "tests/fuzz/fuzzers.h"

namespace tessera::fuzz {
namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

void ReadAll(const client::Record& record) {
  for (const client::FieldSchema& field : record.schema()) {
    Require(record.Find(field.name).has_value());
  }
}

}  // namespace

void FuzzView(std::string_view input) {
  const client::RecordSchema walker = {{"health", FieldType::kSigned, 2},
                                       {"name", FieldType::kText, 6}};
  client::View view({.tick_hz = 60,
                     .kinds = {{"walker", walker}, {"ship"}},
                     .events = {{"hit", {{"victim", FieldType::kEntity, 8}}}}});
  std::set<EntityId> known;
  for (client::ByteReader sections(input); sections.remaining() > 0;) {
    const bool is_sound = view.Apply(sections.String());
    for (const EntityId id : view.left()) Require(known.erase(id) == 1);
    for (const EntityId id : view.entered()) Require(known.insert(id).second);
    Require(known.size() == view.size() && (is_sound || known.empty()));
    for (const client::SeenEvent& event : view.events()) ReadAll(event.fields);
    for (const client::SeenEntity& entity : view.Entities(static_cast<double>(Raw(view.tick())))) {
      Require(known.contains(entity.id) && IsFinite(entity.position));
      ReadAll(entity.fields);
    }
  }
}

}  // namespace tessera::fuzz
