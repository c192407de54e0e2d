// Keeps a record with its character, readable and within the limit.
#include <boost/locale/encoding_utf.hpp>

#include "tessera/roleplay.h"

namespace tessera::roleplay {
namespace {

RecordType<Record> StoredType() { return RecordType<Record>(Record().GetTypeName()); }

void ShedDynamicEvents(Record& record) {
  std::size_t size = record.ByteSizeLong();
  int shed = 0;
  // Each also has a tag and a length, of at least a byte each.
  for (; size > kMaxCharacterRecordBytes && shed < record.dynamic_events_size(); ++shed) {
    size -= record.dynamic_events(shed).ByteSizeLong() + 2;
  }
  record.mutable_dynamic_events()->DeleteSubrange(0, shed);
}

}  // namespace

std::optional<Record> Load(const Container& container, EntityId character) {
  return container.RecordOf(StoredType(), character);
}

bool Store(Container& container, EntityId character, Record record) {
  ShedDynamicEvents(record);
  // Protobuf writes a string that is not UTF-8, and then refuses to read the whole message.
  if (!Record().ParseFromString(record.SerializeAsString())) return false;
  return container.SetRecord(StoredType(), character, record);
}

std::string Excerpt(std::string_view text, std::size_t max_bytes) {
  return boost::locale::conv::utf_to_utf<char>(std::string(text.substr(0, max_bytes)));
}

}  // namespace tessera::roleplay
