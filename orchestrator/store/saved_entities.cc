#include "orchestrator/store/saved_entities.h"

#include "absl/strings/str_cat.h"
#include "common/status.h"

namespace tessera::store {

absl::StatusOr<v1::Batch> ReadImage(Database& database, const v1::LeaseRecord& lease) {
  TESSERA_ASSIGN_OR_RETURN(const std::vector<std::string> batches,
                           ReadShelf(database, Shelf::Image(Epoch{lease.epoch()})));
  absl::StatusOr<v1::Batch> image = FoldImage(batches);
  if (!image.ok()) {
    return absl::DataLossError(absl::StrCat("the save of the container with key ",
                                            lease.container(), ": ", image.status().message()));
  }
  image->set_container(lease.container());
  return image;
}

absl::StatusOr<std::vector<v1::Batch>> ReadDeliveries(Database& database, WorkerId worker) {
  TESSERA_ASSIGN_OR_RETURN(const std::vector<std::string> saved,
                           ReadShelf(database, Shelf::Deliveries(worker)));
  std::vector<v1::Batch> deliveries;
  for (const std::string& bytes : saved) {
    TESSERA_ASSIGN_OR_RETURN(deliveries.emplace_back(), FoldImage({&bytes, 1}));
  }
  return deliveries;
}

}  // namespace tessera::store
