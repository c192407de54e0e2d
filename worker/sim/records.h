// The declared fields of a game's struct as they go on the wire: in order, with no padding.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "tessera/replication.h"

namespace tessera::worker {

// `owner` begins the error, as in: the game's event "hit"
absl::Status CheckRecord(const std::string& owner, const internal::RecordDeclaration& fields);

std::size_t RecordSize(const internal::RecordDeclaration& fields);

// Appends the record. Nothing else of `object` gets into it, not even what follows a text's end.
void PackRecord(const internal::RecordDeclaration& fields, const void* object, std::string& output);

// Sets those members of `object` from untrusted bytes. False, with `object` untouched, if the size
// is wrong, a bool is neither 0 nor 1, or a float is not finite.
bool UnpackRecord(const internal::RecordDeclaration& fields, std::string_view record, void* object);

}  // namespace tessera::worker
