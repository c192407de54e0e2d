#include "worker/mail/placeless.h"

#include <memory>
#include <string>
#include <utility>

#include "tessera/limits.h"
#include "worker/sim/contents.h"

namespace tessera::worker {

bool IsSound(const Addressee& addressee) {
  if (!addressee.kind()) return addressee.id() != EntityId{};
  return !addressee.name().empty() && addressee.name().size() <= kMaxPlacelessNameBytes;
}

bool AddPlaceless(Contents& home, EntityId id, const NewPlaceless& entity) {
  const Layout& layout = home.layouts()[entity.kind];
  if (home.bytes() + RowBytes(layout.header.state_size()) > kMaxContainerBytes) return false;
  auto traits = std::make_unique<v1::Traits>();
  traits->set_name(std::string(entity.name));
  home.ground()
      .TableFor(layout, v1::PRESENCE_AWAKE, id)
      .Add(id, Hops{0}, Vec3(), entity.state, std::move(traits));
  return true;
}

}  // namespace tessera::worker
