// What the SDK's templates ask of the runtime, with the game's types erased. Not for games.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "tessera/ids.h"
#include "tessera/kind.h"
#include "tessera/setting.h"
#include "tessera/vec3.h"

namespace tessera::internal {

// See KindOptions.
struct KindDeclaration {
  std::string name;
  std::uint32_t state_size = 0;
  std::uint32_t version = 0;
  // Writes the new state, or returns false.
  std::function<bool(const OldState&, void* state)> migrate;
  bool transient = false;
  double save_seconds = 0;
  double cost_weight = 0;
  Setting<bool> findable = false;
  std::function<double(const void* state)> yaw_degrees;
};

using SettingValue = std::variant<bool, std::int64_t, double, std::string>;

struct SettingDeclaration {
  std::string key;
  SettingValue default_value;
  // For a number, of the same type as the default.
  SettingValue min;
  SettingValue max;
  std::function<void(const SettingValue&)> assign;
};

struct Columns {
  std::size_t size = 0;
  const EntityId* ids = nullptr;
  Vec3* positions = nullptr;
  void* states = nullptr;
};

struct Candidate {
  Vec3 position;
  EntityId id{};
  const void* state = nullptr;
};

// A query's sphere touches at most two of the index's cells along each axis.
using CandidateCells = std::array<std::span<const Candidate>, 8>;

class Spawner {
 public:
  virtual ~Spawner() = default;

  virtual std::optional<EntityId> Spawn(std::size_t kind, const Vec3& position,
                                        const void* state) = 0;
};

class ContainerRuntime : public Spawner {
 public:
  virtual Columns ColumnsOf(std::size_t kind) = 0;
  virtual void Despawn(EntityId id) = 0;
  virtual void Hold(double seconds) = 0;

  // Returns how many of `cells` it filled. They hold each entity within the radius exactly once,
  // among others that are further off.
  virtual std::size_t FindCandidates(std::size_t kind, const Vec3& center, double radius,
                                     CandidateCells& cells) = 0;
};

}  // namespace tessera::internal
