// What a GeometrySpec may hold.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "common/geometry/box.h"

namespace tessera {

namespace v1 {
class BoxSpec;
class GeometrySpec;
}  // namespace v1

inline constexpr std::size_t kMaxContainers = 1'000'000;
inline constexpr double kMaxMarginMetres = 1e6;
// Summed over the authored boxes: the other containers whose bounds meet the box's bounds. It
// caps the time and memory that piled-up boxes would take, which grow with their square.
inline constexpr std::size_t kMaxContacts = 8'000'000;

// The first thing that is wrong with a spec, in the world file's terms.
struct SpecProblem {
  std::string table;  // "world", "grid", "container", or empty for the whole file.
  int box = 0;        // Which one, if the table is "container".
  std::string key;
  std::string message;
};

// Checks everything but kMaxContacts, which takes the index that Geometry::Create builds.
std::optional<SpecProblem> FindProblem(const v1::GeometrySpec& spec);

// Normalises the rotation. The spec must have no problem.
Box ToBox(const v1::BoxSpec& spec);

}  // namespace tessera
