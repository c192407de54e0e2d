// One client's view: the regions that it watches, and the version of each that it has been sent.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gateway/interest/interest.h"
#include "gateway/interest/stage.h"

namespace tessera::gateway {

class Viewer {
 public:
  Viewer(Stage& stage, InterestCounters& counters) : stage_(stage), counters_(counters) {}
  ~Viewer();

  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  void Configure(const ViewSettings& settings);
  // `workers` is the item that names them. It is sent again whenever it is another object.
  void AppendSection(const std::shared_ptr<const std::string>& workers, std::string& frame);
  // Whether the client's copy of that region is from within the stay.
  bool HasShown(const Stay& stay) const;

 private:
  // What the client calls a region. One that has always been empty has none.
  using Handle = std::uint16_t;
  static constexpr Handle kNoHandle = std::numeric_limits<Handle>::max();
  static constexpr Version kNeverSent = std::numeric_limits<Version>::max();

  struct Watch {
    Region* region = nullptr;
    Version version = kNeverSent;
    // The frame in which the budget first passed it over, or 0.
    Version waiting_since = 0;
    Handle handle = kNoHandle;

    bool is_behind() const { return version != region->version(); }
  };

  // Items that did not fit, and go in parts. A viewer has one at a time, so nothing queues.
  struct Transfer {
    std::string head;
    std::shared_ptr<const std::string> body;
    std::size_t sent = 0;
    // Null for the workers' names.
    const Region* region = nullptr;
    Version version = 0;
  };

  // The frame that is being written, and the size that it may reach.
  struct Output {
    std::string& frame;
    std::size_t limit;

    std::size_t room() const { return limit - frame.size(); }
  };

  bool NeedsPlan() const;
  void Plan();
  std::vector<RegionKey> RegionsInReach(const Vec3& viewpoint) const;
  void Drop(const Watch& watch);

  // Each returns whether it has sent all that it had to.
  bool SendCloses(Output& output);
  bool SendParts(Output& output);
  bool SendWorkers(const std::shared_ptr<const std::string>& workers, Output& output);
  bool SendRegions(Output& output);
  bool SendRegion(Watch& watch, Output& output);
  bool CatchUp(Watch& watch, Output& output);
  // Whole if it fits, or else by beginning a transfer. `body` is copied only then, unless shared.
  bool Send(Transfer transfer, std::string_view body, Output& output);
  void NoteDeferred();

  Stage& stage_;
  InterestCounters& counters_;
  ViewSettings settings_;
  // What the watches were chosen for.
  ViewSettings planned_;
  // Nearest first.
  std::vector<Watch> watches_;

  // As the client has them.
  Tick tick_{};
  bool is_complete_ = true;
  std::shared_ptr<const std::string> workers_;

  // While the budget is short, sections take turns to begin with the nearest region and with the
  // one that has waited longest.
  bool begins_with_oldest_ = false;
  bool must_close_all_ = false;
  std::vector<Handle> closing_;
  std::vector<Handle> free_handles_;
  Handle handles_used_ = 0;
  std::unique_ptr<Transfer> transfer_;
};

}  // namespace tessera::gateway
