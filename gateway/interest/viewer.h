// Writes one client's view sections, from the version of each region that it has been sent.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/interest/coverage.h"
#include "gateway/interest/section.h"

namespace tessera::gateway {

class Viewer {
 public:
  // What all the viewers of one Interest have in common.
  struct Shared {
    Stage& stage;
    InterestCounters& counters;
    // The item that names the workers. It is sent again whenever it is another object.
    std::shared_ptr<const std::string> workers;
    // The latest request that every worker had answered when this frame began.
    std::uint64_t answered = 0;
    std::string buffer;
  };

  explicit Viewer(Shared& shared) : shared_(shared), coverage_(shared.stage) {}
  ~Viewer() { Configure({}); }

  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  void Configure(const ViewSettings& settings);
  // Good until any viewer's next section.
  std::string_view WriteSection();

  // Whether the client's copy of that region is from within the stay.
  bool HasShown(const Stay& stay) const;
  bool IsFilled() const;

 private:
  // Items that may not fit, and then go in parts. A viewer has one at a time, so nothing queues.
  struct Transfer {
    std::string head;
    // May be null.
    std::shared_ptr<const std::string> body;
    std::size_t sent = 0;
    // Null for the workers' names.
    const Region* region = nullptr;
    Version version = 0;

    std::string_view body_bytes() const { return body ? *body : std::string_view(); }
    std::size_t size() const { return head.size() + body_bytes().size(); }
  };

  void UpdateCoverage();
  Handle TakeHandle();
  Transfer CatchUpOf(Watch& watch);
  void NoteDeferred();

  // Each returns whether it has sent all that it had to.
  bool SendCloses(Section& section);
  bool SendParts(Section& section);
  bool SendWorkers(Section& section);
  bool SendLongestWaiting(Section& section);
  bool SendRegions(Section& section);
  bool SendCatchUp(Watch& watch, Section& section);
  bool Send(Transfer transfer, Section& section);

  Shared& shared_;
  ViewSettings settings_;

  // As the client has them.
  Tick tick_{};
  bool is_complete_ = true;
  bool is_filled_ = false;
  std::shared_ptr<const std::string> workers_;

  // While the budget is short, sections take turns to begin with the nearest region and with the
  // one that has waited longest.
  bool begins_with_oldest_ = false;
  bool must_close_all_ = false;
  Handle handles_used_ = 0;
  std::unique_ptr<Transfer> transfer_;
  std::vector<Handle> closing_;
  Coverage coverage_;
  std::vector<Handle> free_handles_;
};

}  // namespace tessera::gateway
