// What a worker has heard from one gateway on one stream, and what it has told it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "tessera/game.h"
#include "tessera/v1/sessions.pb.h"
#include "worker/players/commands.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

class Line {
 public:
  static constexpr std::size_t kMaxOffers = 131'072;

  // For the next tick. False if there are too many offers.
  bool Take(v1::SessionOrders& orders);

  // What this tick has to say about a link. Good until TakeReports.
  v1::SessionReport& ReportOn(std::uint64_t link);
  // Adds what has changed for a character whose open session is linked here.
  void Update(const Resident& character, double view_radius, const v1::Possession& possession,
              Tick tick);
  // That of the link's character, as of its latest Update.
  std::optional<ContainerKey> ContainerOf(std::uint64_t link) const;
  void End(std::uint64_t link, const v1::Ending& ending);
  void Counter(const v1::Offer& offer, std::uint64_t ordinal);
  // Once every Update of a tick is done. A link that has had none has departed.
  v1::SessionReports TakeReports(Tick tick);

  // By link.
  absl::btree_map<std::uint64_t, v1::Offer> offers;
  std::vector<v1::Commands> commands;
  std::vector<v1::Disowning> disowned;
  std::vector<v1::Warmed> warmed;
  // Of this tick's commands.
  std::vector<Fate> fates;

 private:
  struct Told {
    Tick tick{};
    ContainerKey container{};
    Hops hops = 0;
    std::uint64_t generation = 0;
    std::uint64_t last_sequence = 0;
    v1::Outlook outlook;
    v1::Possession possession;
  };

  absl::flat_hash_map<std::uint64_t, Told> told_;
  v1::SessionReports reports_;
  absl::flat_hash_map<std::uint64_t, v1::SessionReport*> report_of_;
};

}  // namespace tessera::worker
