#include "orchestrator/planner/sample.h"

#include <string_view>
#include <utility>

namespace tessera::planner {
namespace {

// Workers nest carried containers far less deeply. The limit ends a cycle.
constexpr int kMaxNesting = 16;

using Enclosures = absl::flat_hash_map<std::string_view, std::string_view>;

// The leased container that a carried one rides in.
std::string_view OutermostOf(std::string_view id, const Enclosures& enclosures) {
  for (int depth = 0; depth < kMaxNesting; ++depth) {
    const auto enclosure = enclosures.find(id);
    if (enclosure == enclosures.end()) break;
    id = enclosure->second;
  }
  return id;
}

Load ToLoad(const telemetry::Usage& usage) {
  return {usage.simulation, usage.replication, usage.gateway};
}

}  // namespace

const Sample& Sampler::Take(const Fleet& fleet, const telemetry::Board& board, Instant now) {
  sample_.readings.assign(fleet.placements.size(), {});
  sample_.seams.clear();
  const bool edited =
      std::exchange(geometry_revision_, geometry_.revision()) != geometry_.revision();
  absl::flat_hash_map<WorkerId, Poster> posters;
  std::vector<bool> listed_all(fleet.workers.size());
  for (Slot slot = 0; slot < fleet.workers.size(); ++slot) {
    const FleetWorker& worker = fleet.workers[slot];
    const std::optional<telemetry::Posting> post = board.PostingOf(worker.name, now);
    if (!post) continue;
    const telemetry::Document& document = *post->document;
    Poster& poster = posters[worker.id] = std::move(posters_[worker.id]);
    poster.id = worker.id;
    if (edited || poster.keys.size() > 2 * (document.containers.size() + document.seams.size()))
      poster.keys.clear();
    ReadSeams(document, poster, fleet);
    if (std::exchange(poster.last_post, post->received) == post->received) continue;
    ReadRows(document, poster, fleet);
    listed_all[slot] = !document.containers_truncated;
  }
  posters_ = std::move(posters);

  // Workers leave out empty containers, so a missing row says nothing only in a shortened list.
  const std::vector<Slot> owners = fleet.Owners();
  for (Index index = 0; index < owners.size(); ++index) {
    bool& fresh = sample_.readings[index].fresh;
    fresh = owners[index] != kNoSlot && !fleet.placements[index].busy &&
            (fresh || listed_all[owners[index]]);
  }
  return sample_;
}

Index Sampler::IndexOf(const std::string& id, Poster& poster, const Fleet& fleet) const {
  if (const auto known = poster.keys.find(id); known != poster.keys.end())
    return fleet.IndexOf(known->second);
  const std::optional<ContainerKey> container = geometry_.Find(id);
  if (!container) return kNoIndex;
  poster.keys.emplace(id, *container);
  return fleet.IndexOf(*container);
}

void Sampler::ReadRows(const telemetry::Document& document, Poster& poster, const Fleet& fleet) {
  const auto reading_of = [&](const std::string& id) -> Reading* {
    const Index index = IndexOf(id, poster, fleet);
    const bool owned = index != kNoIndex && fleet.placements[index].owner == poster.id;
    return owned ? &sample_.readings[index] : nullptr;
  };
  Enclosures enclosures;
  for (const telemetry::ContainerRow& row : document.containers) {
    if (!row.enclosing.empty()) {
      enclosures[row.id] = row.enclosing;
    } else if (Reading* reading = reading_of(row.id)) {
      *reading = {true, ToLoad(cost_.UsageOf(row)), static_cast<float>(cost_.ContentCostOf(row))};
    }
  }
  if (enclosures.empty()) return;
  for (const telemetry::ContainerRow& row : document.containers) {
    Reading* reading =
        row.enclosing.empty() ? nullptr : reading_of(std::string(OutermostOf(row.id, enclosures)));
    if (reading == nullptr) continue;
    Load load = ToLoad(cost_.UsageOf(row));
    // The leased container's `tickNs` includes its riders already.
    load.simulation = 0;
    reading->load += load;
    reading->cost += static_cast<float>(cost_.ContentCostOf(row));
  }
}

void Sampler::ReadSeams(const telemetry::Document& document, Poster& poster, const Fleet& fleet) {
  std::string_view last_id;
  Index from = kNoIndex;
  for (const telemetry::SeamRow& row : document.seams) {
    if (std::exchange(last_id, row.from) != row.from) from = IndexOf(row.from, poster, fleet);
    if (from == kNoIndex || fleet.placements[from].owner != poster.id) continue;
    const Index to = IndexOf(row.to, poster, fleet);
    if (to != kNoIndex) sample_.seams.push_back({from, to, row.per_second});
  }
}

}  // namespace tessera::planner
