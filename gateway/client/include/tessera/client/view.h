// What a client sees of the world, kept up to date from the view sections of its frames.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tessera/client/record.h"
#include "tessera/client/schema.h"
#include "tessera/ids.h"
#include "tessera/vec3.h"

namespace tessera::client {

// Its record and its worker's name are good until the next Apply.
struct SeenEntity {
  EntityId id{};
  // Its place in Schema::kinds.
  std::size_t kind = 0;
  Record fields;
  // What it rides on.
  std::optional<EntityId> carrier;
  // In the world's frame, also for a rider. A yaw of 0 faces +z, and 90 faces +x.
  Vec3 position;
  double yaw_degrees = 0;
  // The worker that simulates it. Empty while that is not known.
  std::string_view worker;
};

struct SeenEvent {
  // Its place in Schema::events.
  std::size_t type = 0;
  Record fields;
  Vec3 position;
};

// One connection's view: a new connection needs a new one.
class View {
 public:
  explicit View(Schema schema);
  View(View&&) noexcept;
  View& operator=(View&&) noexcept;
  ~View();

  const Schema& schema() const;

  // Takes untrusted bytes, which may be none. False if they are malformed: the view is then empty,
  // refuses all further sections, and the connection should be closed.
  [[nodiscard]] bool Apply(std::string_view section);

  // What the latest Apply did. Ids are in ascending order.
  std::span<const EntityId> entered() const;
  std::span<const EntityId> left() const;
  std::span<const SeenEvent> events() const;

  // The newest tick that it has heard of. It stands still while nothing changes course.
  Tick tick() const;
  // False while the gateway has more to tell than the budget has let it.
  bool is_complete() const;

  std::size_t size() const;
  bool Contains(EntityId id) const;
  // Extrapolated to `tick`, which may have a fraction.
  std::optional<SeenEntity> Find(EntityId id, double tick) const;
  // All of them, in ascending order of id.
  std::vector<SeenEntity> Entities(double tick) const;

 private:
  class Decoder;
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace tessera::client
