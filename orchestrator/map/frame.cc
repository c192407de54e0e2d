#include "orchestrator/map/frame.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "orchestrator/leases/state.h"
#include "orchestrator/map/column.h"
#include "orchestrator/map/reports.h"

namespace tessera::orchestrator {
namespace {

// See MapFrame.flags.
enum class Flag : std::uint8_t {
  kLoading = 1,
  kRecovering = 2,
  kMoving = 4,
  kQuarantined = 8,
  kAtCapacity = 16,
  kReshaping = 32,
};

// Draws what the orchestrator itself knows, and what binds containers together.
class FramePainter {
 public:
  FramePainter(const MapSnapshot& snapshot, const MapNumbering& numbering, v1::MapFrame& frame)
      : snapshot_(snapshot), geometry_(snapshot.geometry), numbering_(numbering), frame_(frame) {}

  void Paint() {
    frame_.set_unix_ms(ToUnixMs(snapshot_.wall_time));
    frame_.set_tick(Raw(snapshot_.tick));
    frame_.mutable_flags()->resize(numbering_.size());
    AddWorkers();
    AddOwners();
    AddFlags();
    AddRules();
    AddMoves();
    AddGroups();
    for (const telemetry::Posting& posting : snapshot_.postings) {
      for (const telemetry::PortalLinkRow& link : posting.document->portal_links) AddPortal(link);
    }
  }

 private:
  // A worker that has been fenced and its successor have one entry between them.
  void AddWorkers() {
    absl::flat_hash_map<std::string_view, Instant> posted;
    for (const auto& [document, received] : snapshot_.postings) posted[document->worker] = received;
    for (const MapSnapshot::Worker& worker : snapshot_.workers) {
      if (frame_.workers().empty() || frame_.workers().rbegin()->id() != worker.name) {
        v1::MapWorker& shown = *frame_.add_workers();
        shown.set_id(worker.name);
        if (const auto found = posted.find(worker.name); found != posted.end()) {
          shown.set_age_seconds(ToSeconds(snapshot_.now - found->second));
        }
      }
      owners_[worker.id] = {static_cast<std::uint16_t>(frame_.workers_size()), &worker};
    }
  }

  void AddOwners() {
    frame_.mutable_owners()->reserve(numbering_.size() * sizeof(std::uint16_t));
    for (std::uint32_t number = 0; number < numbering_.size(); ++number) {
      const Owner& owner = owners_[snapshot_.tenancy.OwnerOf(numbering_.KeyAt(number))];
      AppendTo<std::uint16_t>(frame_.mutable_owners(), owner.code);
      if (owner.worker != nullptr && owner.worker->fenced) Mark(number, Flag::kRecovering);
    }
  }

  void Mark(std::optional<std::uint32_t> number, Flag flag) {
    if (!number) return;
    char& flags = (*frame_.mutable_flags())[*number];
    flags = static_cast<char>(flags | Raw(flag));
  }

  template <typename Keys>
  void MarkAll(const Keys& containers, Flag flag) {
    for (const ContainerKey container : containers) Mark(numbering_.NumberOf(container), flag);
  }

  // Some piece is still to be loaded, or some former part to be emptied.
  bool IsReshaping(ContainerKey whole) const {
    const Tenancy& tenancy = snapshot_.tenancy;
    const auto is_unready = [&](ContainerKey piece) {
      return tenancy.OwnerOf(piece) == kNoWorker || tenancy.loading().contains(piece);
    };
    const auto is_owned = [&](std::uint64_t part) {
      return tenancy.OwnerOf(ContainerKey{part}) != kNoWorker;
    };
    return (geometry_.IsSplit(whole) &&
            std::ranges::any_of(geometry_.PiecesOf(whole), is_unready)) ||
           std::ranges::any_of(geometry_.CutsOf(whole)->former_parts(), is_owned);
  }

  void AddFlags() {
    MarkAll(snapshot_.tenancy.loading(), Flag::kLoading);
    MarkAll(snapshot_.moving, Flag::kMoving);
    MarkAll(snapshot_.at_capacity, Flag::kAtCapacity);
    for (const std::string& id : snapshot_.quarantined) {
      for (const std::uint32_t piece : PiecesOf(id)) Mark(piece, Flag::kQuarantined);
    }
    for (const ContainerKey whole : geometry_.Wholes()) {
      if (IsReshaping(whole)) MarkAll(geometry_.PiecesOf(whole), Flag::kReshaping);
    }
  }

  template <typename Containers>
  std::vector<std::uint32_t> NumbersOf(const Containers& containers) const {
    std::vector<std::uint32_t> numbers;
    for (const auto& container : containers) {
      if (const auto number = numbering_.NumberOf(container)) numbers.push_back(*number);
    }
    return numbers;
  }

  std::vector<std::uint32_t> PiecesOf(const std::string& id) const {
    const std::optional<ContainerKey> container = geometry_.Find(id);
    return container ? NumbersOf(geometry_.PiecesOf(*container)) : std::vector<std::uint32_t>();
  }

  void AddRules() {
    for (const telemetry::Hold& hold : snapshot_.holds) {
      for (const std::uint32_t piece : PiecesOf(hold.container)) {
        v1::MapHold& shown = *frame_.add_holds();
        shown.set_container(piece);
        shown.set_seconds(ToSeconds(hold.deadline - snapshot_.now));
        shown.set_worker(hold.worker);
      }
    }
    for (const Steering::Pin& pin : snapshot_.pins) {
      for (const std::uint32_t piece : PiecesOf(pin.container)) {
        v1::MapPin& shown = *frame_.add_pins();
        shown.set_container(piece);
        shown.set_worker(pin.worker);
        shown.set_from_file(pin.from_file);
      }
    }
  }

  std::string NameOf(WorkerId worker) {
    const Owner& owner = owners_[worker];
    return owner.worker != nullptr ? owner.worker->name : "";
  }

  void AddMoves() {
    for (const auto& [move, stage] : snapshot_.moves) {
      const std::optional<std::uint32_t> number = numbering_.NumberOf(move.container);
      if (!number) continue;
      v1::MapMove& shown = *frame_.add_moves();
      shown.set_container(*number);
      shown.set_from(NameOf(move.from));
      shown.set_to(NameOf(move.to));
      shown.set_stage(NameOfStage(stage));
      shown.set_reason(move.reason);
    }
  }

  void AddGroups() {
    std::vector<const telemetry::Document*> documents;
    documents.reserve(snapshot_.postings.size());
    for (const auto& posting : snapshot_.postings) documents.push_back(posting.document.get());
    for (const telemetry::CohesionEntry& entry : telemetry::MergeCohesion(documents)) {
      if (entry.group == 0 || entry.containers.size() < 2) continue;
      v1::MapGroup& group = *frame_.add_groups();
      group.set_group(entry.group);
      group.set_members(entry.members);
      for (const std::uint32_t number : NumbersOf(entry.containers)) group.add_containers(number);
      group.set_split(entry.split);
    }
  }

  void AddPortal(const telemetry::PortalLinkRow& link) {
    if (link.containers.empty() || !numbering_.NumberOf(link.containers.front())) return;
    v1::MapPortal& portal = *frame_.add_portals();
    portal.set_portal(link.portal);
    portal.set_holder(Raw(link.Holder()));
    portal.set_state(link.state);
    portal.set_wait(link.wait);
    for (const std::uint32_t number : NumbersOf(link.containers)) portal.add_containers(number);
    portal.set_split(link.split);
    portal.set_shut_by_pins(std::ranges::any_of(snapshot_.shut_portals, [&](const auto& shut) {
      return Raw(shut.holder) == portal.holder() && shut.portal == link.portal;
    }));
  }

  struct Owner {
    // As in MapFrame.owners.
    std::uint16_t code = 0;
    const MapSnapshot::Worker* worker = nullptr;
  };

  const MapSnapshot& snapshot_;
  const Geometry& geometry_;
  const MapNumbering& numbering_;
  v1::MapFrame& frame_;
  absl::flat_hash_map<WorkerId, Owner> owners_;
};

}  // namespace

v1::MapFrame DrawFrame(const MapSnapshot& snapshot, const MapNumbering& numbering,
                       bool with_entities) {
  v1::MapFrame frame;
  FramePainter(snapshot, numbering, frame).Paint();
  if (with_entities) frame.mutable_entities();
  DrawReports(snapshot, numbering, frame);
  return frame;
}

}  // namespace tessera::orchestrator
