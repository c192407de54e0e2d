// What the game shows to its clients and takes from them, as the welcome describes it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tessera/fields.h"

namespace tessera::client {

struct FieldSchema {
  std::string name;
  FieldType type = FieldType::kBool;
  std::size_t size = 0;
};

// A record on the wire is its fields in order, little-endian, with no padding.
using RecordSchema = std::vector<FieldSchema>;

struct KindSchema {
  std::string name;
  RecordSchema fields;
  RecordSchema owner_fields;
};

// Of a command or an event.
struct TypeSchema {
  std::string name;
  RecordSchema fields;
};

// Everything is referred to by its place in its list.
struct Schema {
  double tick_hz = 0;
  std::vector<KindSchema> kinds;
  std::vector<TypeSchema> commands;
  std::vector<TypeSchema> events;
};

}  // namespace tessera::client
