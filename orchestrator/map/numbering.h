// Numbers the containers that the map shows, and describes those that are not authored.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/geometry/geometry.h"
#include "tessera/v1/map.pb.h"

namespace tessera::orchestrator {

class MapNumbering {
 public:
  // `live` is in ascending order, and tells which on-demand containers are in use. The geometry
  // outlives this.
  MapNumbering(const Geometry& geometry, std::span<const ContainerKey> live);

  std::uint32_t size() const { return authored_ + others_.size(); }
  ContainerKey KeyAt(std::uint32_t number) const {
    return number < authored_ ? ContainerKey{number} : others_[number - authored_];
  }

  // Nothing for a container that is not shown.
  std::optional<std::uint32_t> NumberOf(ContainerKey container) const;
  std::optional<std::uint32_t> NumberOf(std::string_view id) const;

  v1::MapLayout Layout() const;

 private:
  void AddParts();
  void Describe(ContainerKey container, v1::MapLayout& layout) const;
  v1::MapPiece PieceOf(ContainerKey container) const;

  const Geometry& geometry_;
  const std::uint32_t authored_;
  // In ascending order, which is also that of MapLayout's fields.
  std::vector<ContainerKey> others_;
};

}  // namespace tessera::orchestrator
