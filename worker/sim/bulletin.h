// What a simulation notes for its publisher, which could not tell it from the entities alone.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/entity_block.h"
#include "common/ids.h"
#include "tessera/replication.h"
#include "tessera/v1/entities.pb.h"
#include "tessera/vec3.h"

namespace tessera::worker {

class Residents;

// Beyond this, a tick's events are refused.
inline constexpr std::size_t kMaxEventsPerTick = 16'384;

struct Bulletin {
  struct Event {
    std::size_t type = 0;
    ContainerKey container{};
    // In the world's frame.
    Vec3 position;
    std::string record;
  };

  // An entity that has come from another worker.
  struct Arrival {
    EntityId id{};
    Hops hops = 0;
    ContainerKey container{};
    // In the world's frame. A rider's is its outermost carrier's.
    Vec3 position;
  };

  // See Container::Emit.
  bool Emit(Event event, const internal::RecordDeclaration& fields, const void* body);
  void NoteHandedOver(const v1::Batch& container);
  // Once `residents` has them.
  void NoteArrived(const v1::Batch& batch, const Residents& residents);

  // Nothing is noted while nobody reads it.
  bool has_reader = false;
  std::vector<Event> events;
  // Entities that went to another worker with their whole container.
  std::vector<EntityId> handed_over;
  std::vector<Arrival> arrivals;
};

}  // namespace tessera::worker
