// Builds batches of entities for tests.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/entity_block.h"

namespace tessera {

struct TestEntity {
  std::uint64_t id = 0;
  Hops hops = 0;
  double x = 0;
};

template <typename T>
void AppendBytes(const T& value, std::string& column) {
  column.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

inline v1::Batch BatchOf(ContainerKey container, const std::vector<TestEntity>& entities) {
  v1::Batch batch;
  batch.set_container(Raw(container));
  v1::EntityBlock& block = *batch.add_blocks();
  block.set_kind("thing");
  for (const TestEntity& entity : entities) {
    AppendBytes(entity.id, *block.mutable_ids());
    AppendBytes(entity.hops, *block.mutable_hops());
    AppendBytes(Vec3{entity.x, 1, 1}, *block.mutable_positions());
  }
  return batch;
}

inline v1::Departure DepartureOf(WorkerId from, WorkerId to, v1::Batch batch) {
  v1::Departure departure;
  departure.set_from_worker(Raw(from));
  departure.set_to_worker(Raw(to));
  *departure.mutable_batch() = std::move(batch);
  return departure;
}

}  // namespace tessera
