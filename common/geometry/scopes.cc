#include "common/geometry/scopes.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/status.h"

namespace tessera {
namespace {

constexpr int kTemplateShift = kInstanceBits + kScopeBoxBits;
constexpr std::uint64_t kInstanceMask = (std::uint64_t{1} << kInstanceBits) - 1;

}  // namespace

absl::StatusOr<Scopes> Scopes::Create(const v1::GeometrySpec& spec) {
  Scopes scopes;
  for (const v1::ScopeSpec& scope : spec.scopes()) {
    TESSERA_ASSIGN_OR_RETURN(std::unique_ptr<const Layout> layout,
                             Layout::Create(v1::GridSpec(), scope.boxes()));
    scopes.templates_.push_back({scope.name(), std::move(layout)});
  }
  return scopes;
}

std::optional<ScopeKey> Scopes::Find(std::string_view name, std::uint64_t instance) const {
  const auto found = std::ranges::find(templates_, name, &Template::name);
  if (found == templates_.end()) return std::nullopt;
  const std::uint64_t index = found - templates_.begin();
  return ScopeOf(KeyOf(ContainerType::kInstance,
                       index << kTemplateShift | (instance & kInstanceMask) << kScopeBoxBits));
}

std::optional<ContainerKey> Scopes::FindContainer(std::string_view name) const {
  if (templates_.empty()) return std::nullopt;
  const std::vector<std::string> parts =
      absl::StrSplit(absl::string_view(name.data(), name.size()), absl::MaxSplits('/', 2));
  std::uint64_t instance = 0;
  if (parts.size() != 3 || !absl::SimpleAtoi(parts[1], &instance) ||
      absl::StrCat(instance & kInstanceMask) != parts[1]) {
    return std::nullopt;
  }
  const std::optional<ScopeKey> scope = Find(parts[0], instance);
  if (!scope) return std::nullopt;
  const std::optional<ContainerKey> box = LayoutOf(*scope)->Find(parts[2]);
  if (!box) return std::nullopt;
  return ContainerKey{Raw(*scope) + Raw(*box)};
}

const Scopes::Template* Scopes::TemplateOf(ScopeKey scope) const {
  if (TypeOf(ContainerKey{Raw(scope)}) != ContainerType::kInstance) return nullptr;
  const std::uint64_t index = (Raw(scope) >> kTemplateShift) % kMaxScopes;
  return index < templates_.size() ? &templates_[index] : nullptr;
}

const Layout* Scopes::LayoutOf(ScopeKey scope) const {
  const Template* found = TemplateOf(scope);
  return found == nullptr ? nullptr : found->layout.get();
}

Geometry::Instance Scopes::InstanceOf(ScopeKey scope) const {
  const Template* found = TemplateOf(scope);
  if (found == nullptr) return {};
  return {found->name, (Raw(scope) >> kScopeBoxBits) & kInstanceMask};
}

}  // namespace tessera
