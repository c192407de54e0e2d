// A save and its event commit together: the events and the open period add up to the saves.
#include <rapidjson/document.h>

#include <map>

#include "orchestrator/store/events/event_log.h"
#include "tests/sim/checkers/checkers.h"

namespace tessera::sim {
namespace {

class SavesAndEvents final : public Checker {
 public:
  explicit SavesAndEvents(CheckedCluster& cluster) : Checker(cluster, "saves and events") {}

  void OnSaveSent(const v1::SaveRequest& save) override {
    sent_[{WorkerId{save.worker()}, save.sequence()}] = save.entities_written();
  }

  void OnCommit(const Stored& before, const Stored& after) override {
    for (const auto& [id, worker] : after.ledger.workers()) {
      const v1::WorkerRecord* earlier = before.ledger.FindWorker(id);
      if (earlier != nullptr && earlier->save_sequence() != worker.save_sequence()) {
        saved_ += sent_[{id, worker.save_sequence()}];
      }
    }
    const v1::WorldRecord& world = after.ledger.world();
    if (world.seeded() && !before.ledger.world().seeded()) saved_ += after.ages.size();

    const int shutdowns = ReadNewEvents();
    if (announced_ + world.period().entities_written() != saved_) {
      Fail("saves wrote ", saved_, " entities, but the events and the open period count ",
           announced_ + world.period().entities_written());
    }
    const bool stopped = world.phase() == v1::WORLD_PHASE_STOPPED &&
                         before.ledger.world().phase() != v1::WORLD_PHASE_STOPPED;
    if (shutdowns != (stopped ? 1 : 0)) Fail("a commit made ", shutdowns, " shutdown events");
  }

 private:
  // Returns how many of them are shutdown events.
  int ReadNewEvents() {
    const auto events = store::ReadEvents(cluster().disk().truth(), cursor_, 10);
    if (!events.ok()) Fail(events.status().message());
    int shutdowns = 0;
    for (const store::Event& event : events.value_or(std::vector<store::Event>())) {
      cursor_ = event.cursor;
      rapidjson::Document envelope;
      const rapidjson::Value& payload = envelope.Parse(event.envelope.c_str())["payload"];
      announced_ += payload["entities_written"].GetUint64();
      shutdowns += std::string_view(payload["reason"].GetString()) == "shutdown" ? 1 : 0;
    }
    return shutdowns;
  }

  std::map<std::pair<WorkerId, std::uint64_t>, std::uint64_t> sent_;
  std::optional<std::uint64_t> cursor_;
  std::uint64_t saved_ = 0;
  std::uint64_t announced_ = 0;
};

}  // namespace

std::unique_ptr<Witness> CheckSavesAndEvents(CheckedCluster& cluster) {
  return std::make_unique<SavesAndEvents>(cluster);
}

}  // namespace tessera::sim
