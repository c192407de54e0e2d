#include "orchestrator/store/saved_entities.h"

#include "absl/strings/str_cat.h"
#include "common/status.h"

namespace tessera::store {

absl::StatusOr<v1::Batch> ReadImage(Database& database, const v1::LeaseRecord& lease) {
  return ReadImage(database, Shelf::Image(Epoch{lease.epoch()}), ContainerKey{lease.container()});
}

absl::StatusOr<v1::Batch> ReadImage(Database& database, Shelf shelf, ContainerKey container) {
  TESSERA_ASSIGN_OR_RETURN(const std::vector<std::string> batches, ReadShelf(database, shelf));
  absl::StatusOr<v1::Batch> image = FoldImage(batches);
  if (!image.ok()) {
    return absl::DataLossError(absl::StrCat("the save of the container with key ", Raw(container),
                                            ": ", image.status().message()));
  }
  image->set_container(Raw(container));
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

absl::StatusOr<std::vector<ContainerKey>> ListShelvedHomes(Database& database) {
  std::vector<ContainerKey> homes;
  TESSERA_RETURN_IF_ERROR(
      database.Query("SELECT DISTINCT owner FROM batches WHERE shelf = $1 ORDER BY owner",
                     {Raw(Shelf::Kind::kHome)}, [&](const Row& row) {
                       homes.push_back(static_cast<ContainerKey>(row.Integer(0)));
                       return absl::OkStatus();
                     }));
  return homes;
}

absl::StatusOr<v1::Traits> ReadTraits(const v1::EntityBlock& block, std::size_t row) {
  const std::string_view bytes = TraitsAt(block, row);
  v1::Traits traits;
  if (traits.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return traits;
  return absl::DataLossError("a saved entity's traits cannot be read");
}

}  // namespace tessera::store
