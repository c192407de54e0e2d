#include "common/geometry/spec.h"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "common/geometry/container_id.h"
#include "common/geometry/grid.h"
#include "common/vectors.h"
#include "tessera/v1/world.pb.h"

namespace tessera {
namespace {

// Within this range a double resolves far less than kContactToleranceMetres.
constexpr double kMaxMetres = 1e9;
constexpr double kMinSizeMetres = 0.01;
constexpr std::size_t kMaxIdBytes = 128;
// Enough for a quaternion that was written with two decimals.
constexpr double kUnitLengthTolerance = 0.02;

constexpr const char* kExpectedPosition = "expected three numbers from -1e9 to 1e9";
constexpr const char* kExpectedSize = "expected three numbers from 0.01 to 1e9";
constexpr const char* kExpectedMargin = "expected a number from 0 to 1e6";

bool IsPosition(const Vec3& position) {
  return IsWithin(position, {kMaxMetres, kMaxMetres, kMaxMetres});
}

bool IsSize(const Vec3& size) {
  return IsPosition(size) && std::min({size.x, size.y, size.z}) >= kMinSizeMetres;
}

bool IsMargin(double metres) { return metres >= 0 && metres <= kMaxMarginMetres; }

double LengthOf(const v1::Rotation& rotation) {
  return std::hypot(std::hypot(rotation.x(), rotation.y()), std::hypot(rotation.z(), rotation.w()));
}

bool IsUnit(const v1::Rotation& rotation) {
  return std::abs(LengthOf(rotation) - 1) <= kUnitLengthTolerance;
}

std::optional<SpecProblem> FindGridProblem(const v1::GridSpec& spec) {
  const auto problem = [](const char* key, const std::string& message) {
    return SpecProblem{.table = "grid", .key = key, .message = message};
  };
  if (!IsPosition(ToVec3(spec.origin()))) return problem("origin", kExpectedPosition);
  if (!IsSize(ToVec3(spec.cell_size()))) return problem("cell_size", kExpectedSize);
  if (spec.unbounded()) return std::nullopt;
  const double cells = static_cast<double>(spec.cells_x()) * spec.cells_y() * spec.cells_z();
  if (cells < 1 || cells > kMaxContainers) {
    return problem("cells",
                   absl::StrCat("expected 1 to ", kMaxContainers, " cells in all, found ",
                                spec.cells_x(), " x ", spec.cells_y(), " x ", spec.cells_z()));
  }
  if (!IsPosition(Grid(spec).bounds().high)) {
    return problem("cells", "expected a grid that ends within 1e9 metres of zero");
  }
  return std::nullopt;
}

SpecProblem BoxProblem(const char* key, const std::string& message) {
  return {.table = "container", .key = key, .message = message};
}

bool IsLabel(const std::string& text) {
  return !text.empty() && text.size() <= kMaxIdBytes &&
         std::ranges::none_of(text, absl::ascii_iscntrl) &&
         boost::locale::conv::utf_to_utf<char>(text) == text;
}

std::string ExpectedName() {
  return absl::StrCat("expected 1 to ", kMaxIdBytes, " bytes of text without control characters");
}

// Adds the box's id to those that are `taken`.
std::optional<SpecProblem> FindClash(const v1::BoxSpec& box, const Grid& grid,
                                     absl::flat_hash_set<std::string_view>& taken) {
  const bool names_cell = grid.Find(box.id()).has_value();
  if (names_cell || !taken.insert(box.id()).second) {
    return BoxProblem(
        "id",
        absl::StrCat("duplicate id \"", box.id(), "\"; expected a unique id, but ",
                     names_cell ? "a cell of the grid" : "an earlier container", " has this one"));
  }
  if (!grid.unbounded()) return std::nullopt;
  const std::uint64_t cells =
      grid.CountOverlapping(SearchBounds(OrientedBox(ToBox(box)).WorldBounds()));
  if (cells <= kMaxContactsOfBox) return std::nullopt;
  return BoxProblem("size", absl::StrCat("expected a box that spans at most ", kMaxContactsOfBox,
                                         " cells of an unbounded grid, found ", cells));
}

std::optional<SpecProblem> FindBoxesProblem(
    const google::protobuf::RepeatedPtrField<v1::BoxSpec>& boxes, const Grid& grid) {
  absl::flat_hash_set<std::string_view> taken;
  taken.reserve(boxes.size());
  for (int index = 0; index < boxes.size(); ++index) {
    std::optional<SpecProblem> problem = FindProblem(boxes[index]);
    if (!problem) problem = FindClash(boxes[index], grid, taken);
    if (!problem) continue;
    problem->box = index;
    return problem;
  }
  return std::nullopt;
}

std::optional<SpecProblem> FindScopeProblem(const v1::GeometrySpec& spec, int index) {
  const v1::ScopeSpec& scope = spec.scopes(index);
  if (index >= static_cast<int>(kMaxScopes)) {
    return BoxProblem("scope", absl::StrCat("expected at most ", kMaxScopes, " scopes"));
  }
  if (!IsLabel(scope.name()) || scope.name().find('/') != std::string::npos) {
    return BoxProblem("scope", ExpectedName() + " or \"/\"");
  }
  if (std::ranges::count(spec.scopes(), scope.name(), &v1::ScopeSpec::name) > 1) {
    return BoxProblem("scope", absl::StrCat("duplicate scope \"", scope.name(), "\""));
  }
  if (scope.boxes().empty() || scope.boxes_size() > static_cast<int>(kMaxBoxesInScope)) {
    SpecProblem problem =
        BoxProblem("scope", absl::StrCat("expected 1 to ", kMaxBoxesInScope, " containers in \"",
                                         scope.name(), "\", found ", scope.boxes_size()));
    problem.box = scope.boxes().empty() ? 0 : kMaxBoxesInScope;
    return problem;
  }
  return FindBoxesProblem(scope.boxes(), Grid(v1::GridSpec()));
}

}  // namespace

std::optional<SpecProblem> FindProblem(const v1::BoxSpec& box) {
  const std::string& id = box.id();
  if (!IsLabel(id)) return BoxProblem("id", ExpectedName());
  if (id.starts_with(kKeyIdPrefix) || id.find('#') != std::string::npos) {
    return BoxProblem("id", absl::StrCat("\"", id, "\" is reserved; expected an id that does not ",
                                         "begin with \"rt_\" and has no \"#\""));
  }
  if (!IsPosition(ToVec3(box.center()))) return BoxProblem("center", kExpectedPosition);
  if (!IsSize(ToVec3(box.size()))) return BoxProblem("size", kExpectedSize);
  if (box.has_rotation() && !IsUnit(box.rotation())) {
    return BoxProblem("rotation", "expected a quaternion [x, y, z, w] of length 1");
  }
  return std::nullopt;
}

std::optional<SpecProblem> FindProblem(const v1::GeometrySpec& spec) {
  if (!IsMargin(spec.ghost_band_margin())) {
    return SpecProblem{.table = "world", .key = "ghost_band_margin", .message = kExpectedMargin};
  }
  if (!IsMargin(spec.handover_hysteresis())) {
    return SpecProblem{.table = "world", .key = "handover_hysteresis", .message = kExpectedMargin};
  }
  if (spec.has_grid()) {
    if (auto problem = FindGridProblem(spec.grid())) return problem;
  }
  const Grid grid(spec.grid());
  const std::size_t count = grid.size() + spec.boxes_size();
  if (count == 0 && !grid.unbounded()) {
    return SpecProblem{.message = absl::StrCat("expected a [grid] or at least one [[container]]",
                                               spec.scopes().empty() ? "" : " without a scope")};
  }
  if (count > kMaxContainers) {
    return SpecProblem{
        .message = absl::StrCat("expected at most ", kMaxContainers, " containers, found ", count)};
  }
  for (int index = 0; index < spec.scopes_size(); ++index) {
    if (std::optional<SpecProblem> problem = FindScopeProblem(spec, index)) {
      problem->scope = index;
      return problem;
    }
  }
  return FindBoxesProblem(spec.boxes(), grid);
}

Box ToBox(const v1::BoxSpec& spec) {
  Box box{.center = ToVec3(spec.center()), .size = ToVec3(spec.size())};
  if (spec.has_rotation()) {
    const v1::Rotation& rotation = spec.rotation();
    const double length = LengthOf(rotation);
    box.rotation = {rotation.x() / length, rotation.y() / length, rotation.z() / length,
                    rotation.w() / length};
  }
  return box;
}

}  // namespace tessera
