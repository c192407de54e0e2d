#include "worker/core/telemetry_document.h"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "common/json.h"

namespace tessera::worker {
namespace {

// A list ends when it has this many rows, or has taken this many bytes. Together they fit a
// document.
struct Cap {
  std::size_t rows;
  std::size_t bytes;
};

constexpr std::size_t kKiB = 1024;
constexpr Cap kLoadedCellsCap{32768, 400 * kKiB};
constexpr Cap kHoldsCap{4096, 200 * kKiB};
constexpr Cap kCohesionCap{4096, 300 * kKiB};
constexpr Cap kPortalLinksCap{1024, 200 * kKiB};
constexpr Cap kContainersCap{8192, 1600 * kKiB};
constexpr Cap kCarriedCap{1024, 400 * kKiB};
constexpr Cap kGatewaysCap{256, 32 * kKiB};
constexpr Cap kSeamsCap{8192, 400 * kKiB};
constexpr std::size_t kMaxContainersOfAGroup = 64;

// An empty container is worth a row only if the game still spends time on it.
constexpr Duration kNegligible = std::chrono::microseconds(1);

constexpr std::array kStateNames = {"Closed", "Preparing", "Open", "Closing"};
constexpr std::array kWaitNames = {"None",
                                   "FarScopeActivating",
                                   "FarWorkerContent",
                                   "FarEntitiesRestoring",
                                   "FarWorkerHandshake",
                                   "BandOccupied",
                                   "FarScopeRetired",
                                   "NearContainerMoving",
                                   "ClientWarming"};

// A row of `containers`: a leased container, or one that is carried in it; or else another worker's
// container, of which this one has ghosts.
struct Row {
  const ContainerSample* leased = nullptr;
  const CarriedSample* carried = nullptr;
  ContainerKey foreign{};

  const Occupancy& occupancy() const { return carried ? carried->occupancy : leased->occupancy; }
};

class DocumentWriter {
 public:
  explicit DocumentWriter(TelemetrySample& sample)
      : sample_(sample), counts_(sample.counts), geometry_(sample.geometry), world_(sample.world) {}

  std::string Write() {
    json_.BeginObject().Key("worker").String(counts_.name);
    json_.Key("index").Integer(static_cast<std::uint16_t>(Raw(counts_.worker)));
    json_.Key("tick").Integer(static_cast<std::uint32_t>(Raw(counts_.tick)));
    json_.Key("detail").Bool(counts_.detail);
    WriteInterest();
    if (geometry_.spec().has_grid()) WriteCells();
    WriteHolds();
    WriteCohesion();
    WriteList("portalLinks", world_.portals, kPortalLinksCap, &DocumentWriter::WritePortal);
    ShareOutBytes();
    std::vector<Row> rows = ListRows();
    rows.resize(WriteList("containers", rows, kContainersCap, &DocumentWriter::WriteRow));
    std::erase_if(rows, [](const Row& row) { return row.leased == nullptr; });
    WriteCarried();
    WriteSeams();
    if (world_.allows_splitting) WriteCrowds();
    if (counts_.detail) WriteEntities(rows);
    return json_.EndObject().Take();
  }

 private:
  // Returns how many it wrote. The most important should come first.
  template <typename Item>
  std::size_t WriteList(const char* key, const std::vector<Item>& items, Cap cap,
                        void (DocumentWriter::*write)(const Item&)) {
    const std::size_t end = json_.size() + cap.bytes;
    std::size_t written = 0;
    json_.Key(key).BeginArray();
    for (; written < std::min(items.size(), cap.rows) && json_.size() < end; ++written) {
      (this->*write)(items[written]);
    }
    json_.EndArray();
    if (written < items.size()) json_.Key(absl::StrCat(key, "Truncated")).Bool(true);
    return written;
  }

  void WriteIds(std::span<const ContainerKey> containers) {
    json_.Key("in").BeginArray();
    for (const ContainerKey container : containers) json_.String(geometry_.IdOf(container));
    json_.EndArray();
  }

  void WriteRate(const char* key, double per_second) {
    json_.Key(key).Integer(static_cast<std::uint64_t>(per_second));
  }

  void WriteGateway(const InterestSample::Gateway& gateway) {
    json_.BeginObject().Key("id").String(gateway.name).Key("regions").Integer(gateway.columns);
    json_.Key("foci").Integer(gateway.viewers).Key("entities").Integer(0);
    json_.Key("entriesSent").Integer(gateway.entries_sent);
    json_.Key("bytesSent").Integer(gateway.bytes_sent).EndObject();
  }

  void WriteInterest() {
    const InterestSample& interest = counts_.interest;
    json_.Key("interest").BeginObject().Key("regions").Integer(interest.columns);
    json_.Key("filterMs").Number(ToMilliseconds(interest.publish_time)).Key("global").Bool(false);
    WriteRate("entriesSent", interest.entries_sent);
    WriteRate("entriesTotal", interest.entries_unfiltered);
    WriteRate("bytesSent", interest.bytes_sent);
    WriteRate("bytesUnfiltered", interest.bytes_unfiltered);
    json_.Key("warning").String("");
    WriteList("gateways", interest.gateways, kGatewaysCap, &DocumentWriter::WriteGateway);
    json_.EndObject();
  }

  void WriteCell(const Cell& cell) {
    json_.BeginArray().Integer(cell.x).Integer(cell.y).Integer(cell.z).EndArray();
  }

  void WriteCells() {
    json_.Key("origin");
    WriteCell(Cell());
    std::vector<Cell> cells;
    for (const ContainerKey container : sample_.prepared) {
      if (!geometry_.IsCell(container)) continue;
      cells.push_back(geometry_.CellOf(container).value_or(Cell()));
    }
    WriteList("loadedCells", cells, kLoadedCellsCap, &DocumentWriter::WriteCell);
  }

  void WriteHold(const Row& row) {
    json_.BeginObject().Key("id").String(geometry_.IdOf(geometry_.WholeOf(row.leased->container)));
    json_.Key("seconds").Number(ToSeconds(row.leased->hold), 2).EndObject();
  }

  void WriteHolds() {
    std::vector<Row> held;
    for (const ContainerSample& container : world_.containers) {
      if (container.hold > Duration::zero()) held.push_back({&container});
    }
    WriteList("holds", held, kHoldsCap, &DocumentWriter::WriteHold);
  }

  void WriteGroup(const GroupSample& group) {
    json_.BeginObject()
        .Key("group")
        .Integer(Raw(group.group))
        .Key("members")
        .Integer(group.members);
    WriteIds(std::span(group.containers)
                 .first(std::min(group.containers.size(), kMaxContainersOfAGroup)));
    json_.EndObject();
  }

  // Groups that bind several containers come first.
  void WriteCohesion() {
    std::ranges::sort(world_.groups, {}, [](const GroupSample& group) {
      return std::pair(group.containers.size() == 1, group.group);
    });
    WriteList("cohesion", world_.groups, kCohesionCap, &DocumentWriter::WriteGroup);
  }

  void WritePortal(const PortalSample& portal) {
    json_.BeginObject().Key("id").String(absl::StrCat(absl::Hex(Raw(portal.holder))));
    json_.Key("portal").String(portal.name);
    json_.Key("state").String(kStateNames[Raw(portal.status.state)]);
    json_.Key("wait").String(kWaitNames[Raw(portal.status.wait)]);
    json_.Key("split").Integer(portal.split ? 1 : 0);
    WriteIds(portal.containers);
    json_.EndObject();
  }

  // What was bound for another worker's container counts for those that it came from.
  void ShareOutBytes() {
    absl::flat_hash_map<ContainerKey, double> arrivals;
    for (const SeamSample& seam : world_.seams) arrivals[seam.to] += seam.crossings_per_second;
    const auto rate_of = [&](ContainerKey container) {
      const auto sent = counts_.bytes_sent.find(container);
      if (sent == counts_.bytes_sent.end()) return 0.0;
      return static_cast<double>(sent->second) / ToSeconds(counts_.window);
    };
    for (const ContainerSample& container : world_.containers) {
      bytes_out_[container.container] = rate_of(container.container);
    }
    for (const SeamSample& seam : world_.seams) {
      if (IsOpen(seam.to) || arrivals[seam.to] <= 0) continue;
      bytes_out_[seam.from] += rate_of(seam.to) * seam.crossings_per_second / arrivals[seam.to];
    }
  }

  bool IsOpen(ContainerKey container) const {
    return std::ranges::binary_search(world_.containers, container, {},
                                      &ContainerSample::container);
  }

  std::size_t GhostsIn(ContainerKey container) const {
    const auto found = counts_.ghosts.find(container);
    return found == counts_.ghosts.end() ? 0 : found->second;
  }

  // The leased containers, the dearest first if they may not all fit, then the carried ones, and
  // then other workers'.
  std::vector<Row> ListRows() const {
    std::vector<Row> rows;
    for (const ContainerSample& container : world_.containers) {
      const bool idle = container.occupancy.total() == 0 && container.tick_time < kNegligible &&
                        !counts_.interest.containers.contains(container.container);
      if (!idle) rows.push_back({&container});
    }
    if (rows.size() > kContainersCap.rows / 4) {
      std::ranges::sort(rows, std::greater(), [](const Row& row) {
        return std::pair(row.leased->tick_time, row.leased->container);
      });
    }
    for (const ContainerSample& container : world_.containers) {
      for (const CarriedSample& carried : container.carried) rows.push_back({&container, &carried});
    }
    for (const auto& [container, ghosts] : counts_.ghosts) {
      if (!IsOpen(container)) rows.push_back({.foreign = container});
    }
    return rows;
  }

  std::string IdOf(const Row& row) const {
    return row.carried != nullptr ? row.carried->id : geometry_.IdOf(row.leased->container);
  }

  void WriteForeignRow(ContainerKey container) {
    json_.BeginObject().Key("id").String(geometry_.IdOf(container)).Key("owned").Integer(0);
    for (const char* count : {"players", "bots", "serverDriven", "other"}) {
      json_.Key(count).Integer(0);
    }
    json_.Key("ghosts").Integer(GhostsIn(container));
    json_.Key("scope").String(geometry_.LabelOf(ScopeOf(container))).EndObject();
  }

  void WriteRow(const Row& row) {
    if (row.leased == nullptr) return WriteForeignRow(row.foreign);
    const ContainerKey container = row.leased->container;
    const Occupancy& occupancy = row.occupancy();
    json_.BeginObject().Key("id").String(IdOf(row)).Key("owned").Integer(1);
    json_.Key("players").Integer(occupancy.players).Key("bots").Integer(occupancy.bots);
    json_.Key("serverDriven").Integer(occupancy.awake).Key("other").Integer(occupancy.still);
    json_.Key("ghosts").Integer(row.carried != nullptr ? 0 : GhostsIn(container));
    json_.Key("scope").String(geometry_.LabelOf(ScopeOf(container)));
    if (row.carried != nullptr) json_.Key("enclosing").String(row.carried->enclosing);
    json_.Key("cost").Number(occupancy.cost);
    WriteTimes(row);
    WriteTraffic(row);
    json_.EndObject();
  }

  // That of a deck counts for the container which it is carried in.
  void WriteTraffic(const Row& row) {
    InterestSample::Container traffic;
    if (row.carried == nullptr) {
      const auto found = counts_.interest.containers.find(row.leased->container);
      if (found != counts_.interest.containers.end()) traffic = found->second;
      traffic.bytes_out += bytes_out_[row.leased->container];
    }
    WriteRate("bytesOut", traffic.bytes_out);
    WriteRate("gatewayBytes", traffic.gateway_bytes);
  }

  // `tickMs` is the row's own. `tickNs` is all that would move with a lease.
  void WriteTimes(const Row& row) {
    std::optional<Duration> own = row.carried ? row.carried->tick_time : row.leased->tick_time;
    if (!own) return;
    if (row.carried == nullptr) {
      json_.Key("tickNs").Integer(own->count());
      for (const CarriedSample& carried : row.leased->carried) {
        *own -= std::min(*own, carried.tick_time.value_or(Duration::zero()));
      }
    }
    json_.Key("tickMs").Number(ToMilliseconds(*own));
  }

  void WriteDeck(const Row& row) {
    const CarriedSample& deck = *row.carried;
    json_.BeginObject().Key("id").String(deck.id);
    json_.Key("carrier").String(std::to_string(Raw(deck.carrier)));
    json_.Key("enclosing").String(deck.enclosing).Key("depth").Integer(deck.depth);
    if (deck.is_room) json_.Key("fixed").Bool(true);
    json_.Key("pinned").Bool(false).Key("frame").Bool(!deck.is_room);
    json_.Key("contents").Integer(deck.occupancy.total());
    json_.Key("center").Vector(deck.box.center).Key("size").Vector(deck.box.size);
    const auto [x, y, z, w] = deck.box.rotation;
    json_.Key("rotation").BeginArray().Number(x).Number(y).Number(z).Number(w).EndArray();
    json_.Key("position").Vector(deck.position).Key("velocity").Vector(deck.velocity).EndObject();
  }

  void WriteCarried() {
    std::vector<Row> decks;
    for (const ContainerSample& container : world_.containers) {
      for (const CarriedSample& carried : container.carried)
        decks.push_back({&container, &carried});
    }
    WriteList("carried", decks, kCarriedCap, &DocumentWriter::WriteDeck);
  }

  void WriteSeam(const SeamSample& seam) {
    json_.BeginObject().Key("from").String(geometry_.IdOf(seam.from));
    json_.Key("to").String(geometry_.IdOf(seam.to));
    json_.Key("perSecond").Number(seam.crossings_per_second).EndObject();
  }

  void WriteSeams() {
    std::ranges::sort(world_.seams, {}, [](const SeamSample& seam) {
      return std::tuple(-seam.crossings_per_second, seam.from, seam.to);
    });
    WriteList("seams", world_.seams, kSeamsCap, &DocumentWriter::WriteSeam);
  }

  void WriteCrowds() {
    json_.Key("splittable").Bool(true).Key("crowds").BeginArray();
    for (const CrowdSample& crowd : world_.crowds) {
      json_.BeginObject().Key("id").String(geometry_.IdOf(crowd.container));
      json_.Key("points").BeginArray();
      for (const auto& [position, bond] : crowd.points) {
        json_.BeginArray().Number(position.x, 2).Number(position.y, 2).Number(position.z, 2);
        json_.Integer(Raw(bond)).EndArray();
      }
      json_.EndArray().EndObject();
    }
    json_.EndArray();
  }

  void WriteEntity(const ListedEntity& entity, int slot) {
    json_.BeginArray().String(std::to_string(Raw(entity.id))).String({&entity.kind, 1});
    json_.Number(entity.position.x, 2).Number(entity.position.y, 2).Number(entity.position.z, 2);
    json_.Number(entity.yaw_degrees, 0).Integer(slot);
    if (entity.name != ListedEntity::kNoText) json_.String(sample_.texts[entity.name]);
    json_.EndArray();
  }

  // Those in a leased container whose row did not fit are left out with it.
  void WriteEntities(std::span<const Row> rows) {
    absl::flat_hash_map<ContainerKey, int> ground_slots;
    absl::flat_hash_map<std::string, int> deck_slots;
    for (int slot = 0; const Row& row : rows) {
      (row.carried ? deck_slots[row.carried->id] : ground_slots[row.leased->container]) = slot++;
    }
    std::size_t written = 0;
    json_.Key("entities").BeginArray();
    for (const ListedEntity& entity : sample_.entities) {
      const auto ground = ground_slots.find(entity.container);
      if (ground == ground_slots.end()) continue;
      int slot = ground->second;
      if (entity.deck != ListedEntity::kNoText) {
        const auto deck = deck_slots.find(sample_.texts[entity.deck]);
        slot = deck == deck_slots.end() ? -1 : deck->second;
      }
      WriteEntity(entity, slot);
      ++written;
    }
    json_.EndArray().Key("entitiesTruncated").Bool(written < sample_.entity_count);
  }

  const TelemetrySample& sample_;
  const TelemetryCounts& counts_;
  const Geometry& geometry_;
  // Its lists are put in order of importance.
  WorldSample& world_;
  absl::flat_hash_map<ContainerKey, double> bytes_out_;
  JsonWriter json_;
};

}  // namespace

std::string WriteTelemetry(TelemetrySample sample) { return DocumentWriter(sample).Write(); }

}  // namespace tessera::worker
