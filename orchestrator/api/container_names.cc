#include "orchestrator/api/container_names.h"

#include <google/protobuf/reflection.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "common/geometry/container_id.h"
#include "common/geometry/display_name.h"

namespace tessera::orchestrator {
namespace {

using Field = google::protobuf::FieldDescriptor;

// Appends the key of every string, at any depth, that is such an id as spells one out.
void FindKeys(const google::protobuf::Message& message, std::vector<ContainerKey>& keys) {
  const auto consider = [&](const std::string& text) {
    if (const std::optional<ContainerKey> key = KeyFromId(text)) keys.push_back(*key);
  };
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::string scratch;
  for (int number = 0; number < message.GetDescriptor()->field_count(); ++number) {
    const Field* field = message.GetDescriptor()->field(number);
    const bool is_text = field->type() == Field::TYPE_STRING;
    if (!is_text && field->type() != Field::TYPE_MESSAGE) continue;
    if (!field->is_repeated()) {
      if (!reflection.HasField(message, field)) continue;
      is_text ? consider(reflection.GetStringReference(message, field, &scratch))
              : FindKeys(reflection.GetMessage(message, field), keys);
      continue;
    }
    for (int index = 0; index < reflection.FieldSize(message, field); ++index) {
      is_text ? consider(reflection.GetRepeatedStringReference(message, field, index, &scratch))
              : FindKeys(reflection.GetRepeatedMessage(message, field, index), keys);
    }
  }
}

}  // namespace

void AddContainerNames(absl::FunctionRef<absl::StatusOr<Geometry>()> get_geometry,
                       google::protobuf::Message& response) {
  const Field* names = response.GetDescriptor()->FindFieldByName("names");
  if (names == nullptr) return;
  std::vector<ContainerKey> keys;
  FindKeys(response, keys);
  if (keys.empty()) return;
  const absl::StatusOr<Geometry> geometry = get_geometry();
  if (!geometry.ok()) return;
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  for (const ContainerKey key : keys) {
    std::string id = IdFromKey(key);
    std::string name = DisplayNameOf(*geometry, key);
    if (Raw(key) < geometry->size() || name == id) continue;
    google::protobuf::Message& entry = *response.GetReflection()->AddMessage(&response, names);
    entry.GetReflection()->SetString(&entry, names->message_type()->map_key(), std::move(id));
    entry.GetReflection()->SetString(&entry, names->message_type()->map_value(), std::move(name));
  }
}

}  // namespace tessera::orchestrator
