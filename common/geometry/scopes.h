// The templates that instances are made from, and how an instance is keyed and named.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/geometry/geometry.h"
#include "common/geometry/layout.h"

namespace tessera {

class Scopes {
 public:
  // The spec must have no problem.
  static absl::StatusOr<Scopes> Create(const v1::GeometrySpec& spec);

  std::optional<ScopeKey> Find(std::string_view name, std::uint64_t instance) const;
  // By a name like "cellar/42/hall".
  std::optional<ContainerKey> FindContainer(std::string_view name) const;

  // For a key that is not of an instance of one of these, null and no name.
  const Layout* LayoutOf(ScopeKey scope) const;
  Geometry::Instance InstanceOf(ScopeKey scope) const;

 private:
  struct Template {
    std::string name;
    std::unique_ptr<const Layout> layout;
  };

  const Template* TemplateOf(ScopeKey scope) const;

  std::vector<Template> templates_;
};

}  // namespace tessera
