#include "worker/sim/places.h"

#include <utility>

#include "common/vectors.h"

namespace tessera::worker {

ContainerInfo InfoOf(const Geometry& geometry, ContainerKey container) {
  const auto [center, size, rotation] = geometry.BoxOf(container);
  auto [scope, instance] = geometry.InstanceOf(ScopeOf(container));
  return {.id = geometry.IdOf(container),
          .box = {center, size, {rotation.x, rotation.y, rotation.z, rotation.w}},
          .name = geometry.NameOf(container),
          .scope = {std::move(scope), instance}};
}

std::optional<v1::Place> ToMessage(const Geometry& geometry, const Place& place) {
  if (!IsFinite(place.position) || !geometry.FindScope(place.scope.name, place.scope.instance)) {
    return std::nullopt;
  }
  v1::Place message;
  message.set_scope(place.scope.name);
  message.set_instance(place.scope.instance);
  Assign(place.position, *message.mutable_position());
  return message;
}

std::optional<ContainerKey> HomeOf(const Geometry& geometry, const v1::Place& place) {
  const std::optional<ScopeKey> scope = geometry.FindScope(place.scope(), place.instance());
  if (!scope) return std::nullopt;
  return geometry.HomeOf(ToVec3(place.position()), *scope);
}

}  // namespace tessera::worker
