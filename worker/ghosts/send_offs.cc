#include "worker/ghosts/send_offs.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "worker/ghosts/hinterland.h"

namespace tessera::worker {

void SendOffs::Send(Surroundings& surroundings) {
  for (const auto& [key, heir] : frontier_.heirs)
    SeeOffContainer(*frontier_.world.residents.FindContainer(key), heir);
  for (const auto& [key, contents] : frontier_.world.residents.departed()) {
    SeeOffDeparted(contents, surroundings.TakerOf(key));
  }
  AddReceipts();
}

void SendOffs::SeeOffContainer(const OpenContainer& container, WorkerId heir) {
  const Border& border = frontier_.borders.Of(container.key);
  container.contents.ForEachTable([&](const Table& table) {
    if (!IsMirrored(table)) return;
    const auto see_off = [&](std::size_t row) {
      const Sighting sighting = SightingOf(table, row);
      Audience audience =
          frontier_.AudienceOf(border, sighting.kind, sighting.position, Borders::Sides::kAll);
      lookouts_.IncludeOnlookers(sighting, audience);
      Exclude(heir, audience);
      BidFarewell(sighting, audience, heir);
    };
    if (lookouts_.empty()) {
      const Hinterland hinterland(frontier_.borders, border, frontier_.ranges[table.key().slot],
                                  Borders::Sides::kAll);
      std::vector<std::uint32_t> buffer;
      std::ranges::for_each(hinterland.FindOutside(table, buffer), see_off);
    } else {
      for (std::size_t row = 0; row < table.size(); ++row) see_off(row);
    }
  });
}

void SendOffs::SeeOffDeparted(const Contents& contents, WorkerId heir) {
  if (!frontier_.links.HasPeer(heir)) return;
  // While a container changes owner, the heir may have to pass the entity on, and then see it.
  const bool may_pass_on = frontier_.borders.WorkersOf(contents.container()).size() > 1;
  contents.ForEachTable([&](const Table& table) {
    if (!IsMirrored(table)) return;
    for (std::size_t row = 0; row < table.size(); ++row) {
      const Sighting sighting = SightingOf(table, row);
      Audience audience = frontier_.borders.Search(sighting.container, sighting.position,
                                                   frontier_.ranges[sighting.kind]);
      lookouts_.IncludeOnlookers(sighting, audience);
      if (!may_pass_on) Exclude(heir, audience);
      BidFarewell(sighting, audience, heir);
    }
  });
}

void SendOffs::BidFarewell(const Sighting& sighting, const Audience& audience, WorkerId heir) {
  for (const WorkerId worker : audience) {
    frontier_.PeerOf(heir).outlet.AskForReceipts();
    if (worker == frontier_.self) {
      auto ghost = std::make_unique<Ghost>(sighting, sighting.kind, Ghost::Role::kFarewell, heir);
      farewells_.Add(std::move(ghost), frontier_.self, frontier_.world.tick);
    } else if (Outlet* outlet = frontier_.ClearOutletTo(worker)) {
      outlet->BidFarewell(sighting, heir);
    }
  }
}

// Whoever is near enough to have had a farewell may be waiting for one.
void SendOffs::AddReceipts() {
  for (const auto& [from, tick] : std::exchange(receipts_, {})) {
    if (!frontier_.links.HasPeer(from)) continue;
    frontier_.PeerOf(from).outlet.AddReceipt(from, tick);
    for (const WorkerId worker : frontier_.borders.acquaintances()) {
      frontier_.PeerOf(worker).outlet.AddReceipt(from, tick);
    }
  }
}

}  // namespace tessera::worker
