#include "common/geometry/display_name.h"

#include <cstdint>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace tessera {
namespace {

constexpr char kPartMark = '~';
constexpr std::uint64_t kPartNumberMask = (std::uint64_t{1} << kContainerTypeShift) - 1;

}  // namespace

std::string DisplayNameOf(const Geometry& geometry, ContainerKey container) {
  std::string name = geometry.NameOf(geometry.WholeOf(container));
  if (name.empty()) return geometry.IdOf(container);
  if (TypeOf(container) == ContainerType::kInstance) {
    return absl::StrCat(geometry.LabelOf(ScopeOf(container)), "/", name);
  }
  if (TypeOf(container) != ContainerType::kPart) return name;
  return name + kPartMark + std::to_string(Raw(container) & kPartNumberMask);
}

std::optional<ContainerKey> FindByDisplayName(const Geometry& geometry, std::string_view name) {
  if (const std::optional<ContainerKey> container = geometry.Find(name)) return container;
  const std::size_t mark = name.rfind(kPartMark);
  std::uint64_t number = 0;
  if (mark == std::string_view::npos ||
      !absl::SimpleAtoi(std::string(name.substr(mark + 1)), &number)) {
    return std::nullopt;
  }
  const ContainerKey part = KeyOf(ContainerType::kPart, number & kPartNumberMask);
  if (!geometry.Contains(part) || DisplayNameOf(geometry, part) != name) return std::nullopt;
  return part;
}

}  // namespace tessera
