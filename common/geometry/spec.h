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
// The most cells of an unbounded grid that an authored box's bounds may meet, and the most cells
// and authored boxes that a runtime box's may.
inline constexpr std::size_t kMaxContactsOfBox = 4096;

// The first thing that is wrong with a spec, in the world file's terms.
struct SpecProblem {
  std::string table;         // "world", "grid", "container", or empty for the whole file.
  int box = 0;               // Which one of its scope, if the table is "container".
  std::optional<int> scope;  // Nothing for the public world.
  std::string key;
  std::string message;
};

// Checks everything but kMaxContacts, which takes the index that Geometry::Create builds.
std::optional<SpecProblem> FindProblem(const v1::GeometrySpec& spec);

// The rules that authored and runtime boxes share.
std::optional<SpecProblem> FindProblem(const v1::BoxSpec& box);

// Normalises the rotation. The spec must have no problem.
Box ToBox(const v1::BoxSpec& spec);

}  // namespace tessera
