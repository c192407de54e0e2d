#include "worker/mail/lookout.h"

#include "worker/sim/residents.h"

namespace tessera::worker {

void Lookout::OnInquest(const v1::Inquest& inquest) {
  if (inquest.number() != testimony_.inquest()) {
    testimony_.Clear();
    testimony_.set_inquest(inquest.number());
    unseen_.clear();
    for (const std::uint64_t id : inquest.ids()) unseen_.insert(EntityId{id});
  }
  testimony_.set_closing(inquest.closing());
}

void Lookout::See(const v1::Batch& batch) {
  if (!is_watching()) return;
  ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
    if (unseen_.erase(IdAt(block, row)) > 0) testimony_.add_seen(Raw(IdAt(block, row)));
  });
}

v1::Testimony Lookout::Testify() {
  absl::erase_if(unseen_, [&](EntityId id) {
    if (!residents_.Find(id)) return false;
    testimony_.add_seen(Raw(id));
    return true;
  });
  v1::Testimony testimony = testimony_;
  if (testimony.inquest() == 0 || testimony.closing()) return testimony;
  for (const auto& [container, holding] : holdings_.all()) {
    if (holding.open) testimony.add_open_epochs(Raw(holding.epoch));
  }
  return testimony;
}

}  // namespace tessera::worker
