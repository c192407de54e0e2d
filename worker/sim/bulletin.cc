#include "worker/sim/bulletin.h"

#include <utility>

#include "common/entity_block.h"
#include "worker/sim/records.h"

namespace tessera::worker {

bool Bulletin::Emit(Event event, const internal::RecordDeclaration& fields, const void* body) {
  if (!IsFinite(event.position) || events.size() == kMaxEventsPerTick) return false;
  if (!has_reader) return true;
  PackRecord(fields, body, event.record);
  events.push_back(std::move(event));
  return true;
}

void Bulletin::NoteHandedOver(const v1::Batch& container) {
  if (!has_reader) return;
  ForEachRow(container, [&](const v1::EntityBlock& block, std::size_t row) {
    handed_over.push_back(IdAt(block, row));
  });
}

}  // namespace tessera::worker
