#include "worker/sim/places.h"

#include <utility>

#include "common/vectors.h"

namespace tessera::worker {
namespace {

ContainerBox ToContainerBox(const Box& box) {
  const auto [x, y, z, w] = box.rotation;
  return {box.center, box.size, {x, y, z, w}};
}

}  // namespace

ContainerInfo InfoOf(const Geometry& geometry, ContainerKey container) {
  const ContainerKey whole = geometry.WholeOf(container);
  auto [scope, instance] = geometry.InstanceOf(ScopeOf(container));
  ContainerInfo info{.id = geometry.IdOf(whole),
                     .box = ToContainerBox(geometry.WholeBoxOf(whole)),
                     .name = geometry.NameOf(whole),
                     .scope = {std::move(scope), instance}};
  const bool is_part = TypeOf(container) == ContainerType::kPart;
  if (is_part || geometry.IsSplit(container)) {
    info.part = {.box = ToContainerBox(geometry.BoxOf(container)),
                 .number = is_part ? Raw(container) - Raw(KeyOf(ContainerType::kPart, 0)) : 0};
  }
  return info;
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
  if (place.home() != 0) return ContainerKey{place.home()};
  const std::optional<ScopeKey> scope = geometry.FindScope(place.scope(), place.instance());
  if (!scope) return std::nullopt;
  return geometry.HomeOf(ToVec3(place.position()), *scope);
}

}  // namespace tessera::worker
