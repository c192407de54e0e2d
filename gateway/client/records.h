// Reads a welcome's schema, and packs a command's fields by it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tessera/client/bytes.h"
#include "tessera/client/core.h"

namespace tessera::client {

// Fails the reader unless the schema is one that a game could have declared.
Schema ReadSchema(ByteReader& reader);

std::size_t SizeOf(const RecordSchema& fields);
bool AreAlike(const RecordSchema& a, const RecordSchema& b);

// Nothing if an argument names no field, or its field cannot hold it.
std::optional<std::string> Pack(const RecordSchema& fields, const Arguments& arguments);

}  // namespace tessera::client
