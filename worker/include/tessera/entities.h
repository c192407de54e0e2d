// Views of entities. They are good until the tick function returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tessera/ids.h"
#include "tessera/vec3.h"

namespace tessera {

// An entity of the container being ticked. Writing to it is all it takes to have it saved, and
// moving it is all it takes to hand it to another container or worker.
template <typename State>
struct Entity {
  EntityId id;
  Vec3& position;
  State& state;
};

// What wakes a sleeping entity, besides a message or Container::Wake.
struct WakeOn {
  // This much time passing. 0 for no timer.
  double seconds = 0;
  // An awake entity of a kind with `wakes_sleepers` coming this near. 0 for never.
  double visitor_within = 0;
};

// Names a cohesion group. The game chooses the numbers.
enum class GroupId : std::uint32_t {};
inline constexpr GroupId kNoGroup{0};

// An entity as it was when this tick began.
template <typename State>
struct Neighbour {
  EntityId id;
  const Vec3& position;
  const State& state;
};

// One container's awake entities of one kind, which lie side by side in memory:
//
//   for (auto [id, position, state] : container.Entities(kind)) position += state.velocity * dt;
template <typename State>
class EntityRange {
 public:
  class Iterator {
   public:
    using value_type = Entity<State>;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const EntityId* id, Vec3* position, State* state)
        : id_(id), position_(position), state_(state) {}

    Entity<State> operator*() const { return {*id_, *position_, *state_}; }
    bool operator==(const Iterator& other) const { return position_ == other.position_; }

    Iterator& operator++() {
      ++id_;
      ++position_;
      ++state_;
      return *this;
    }

    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }

   private:
    const EntityId* id_ = nullptr;
    Vec3* position_ = nullptr;
    State* state_ = nullptr;
  };

  EntityRange(std::size_t size, const EntityId* ids, Vec3* positions, State* states, double dt)
      : size_(size), ids_(ids), positions_(positions), states_(states), dt_(dt) {}

  // The seconds between two turns of these entities: the tick's, times the kind's tick_interval.
  double dt() const { return dt_; }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  Iterator begin() const { return At(0); }
  Iterator end() const { return At(size_); }
  Entity<State> operator[](std::size_t row) const { return *At(row); }

  // The same entities as parallel columns, for code that works in bulk.
  std::span<const EntityId> ids() const { return {ids_, size_}; }
  std::span<Vec3> positions() const { return {positions_, size_}; }
  std::span<State> states() const { return {states_, size_}; }

 private:
  Iterator At(std::size_t row) const { return {ids_ + row, positions_ + row, states_ + row}; }

  std::size_t size_;
  const EntityId* ids_;
  Vec3* positions_;
  State* states_;
  double dt_;
};

}  // namespace tessera
