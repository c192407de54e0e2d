#include "worker/sim/bulletin.h"

#include <utility>

#include "worker/sim/records.h"
#include "worker/sim/residents.h"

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

void Bulletin::NoteArrived(const v1::Batch& batch, const Residents& residents) {
  if (!has_reader) return;
  ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
    const std::optional<Resident> resident = residents.FindLiving(IdAt(block, row));
    if (!resident || HopsAt(block, row) == 0) return;
    arrivals.push_back({resident->id(), HopsAt(block, row), resident->container(),
                        residents.OutermostCarrierOf(*resident).WorldPosition()});
  });
}

}  // namespace tessera::worker
