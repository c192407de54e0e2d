// Chooses the regions that one viewer watches, as it moves and as regions come to be.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "gateway/interest/interest.h"
#include "gateway/interest/stage.h"

namespace tessera::gateway {

// What a client calls a region.
using Handle = std::uint16_t;
inline constexpr Handle kNoHandle = std::numeric_limits<Handle>::max();
inline constexpr Version kNeverSent = std::numeric_limits<Version>::max();

// All that is kept for a pair of a client and a region.
struct Watch {
  Region* region = nullptr;
  // As the client has it.
  Version version = kNeverSent;
  // Sections in a row whose budget has passed it over.
  std::uint32_t waited = 0;
  // None until there is something to tell.
  Handle handle = kNoHandle;

  bool is_behind() const { return version != region->version(); }
};

class Coverage {
 public:
  explicit Coverage(Stage& stage) : stage_(stage) {}
  ~Coverage();

  Coverage(const Coverage&) = delete;
  Coverage& operator=(const Coverage&) = delete;

  // Whether what it has chosen will do for these settings.
  bool Suits(const ViewSettings& settings) const;
  // Before each section. `on_drop` is told of each watch that is about to end.
  void Update(const ViewSettings& settings, absl::FunctionRef<void(const Watch&)> on_drop);

  // Nearest first.
  std::span<Watch> watches() { return watches_; }
  std::span<const Watch> watches() const { return watches_; }
  // The latest of the requests that subscribe to its columns.
  std::uint64_t request() const { return request_; }

 private:
  // Whether a column or a region is within the radius and so many regions more.
  template <typename Key>
  bool Covers(const ViewSettings& settings, double regions, const Key& key) const;

  bool AdoptNewborn();
  void DropDistant(absl::FunctionRef<void(const Watch&)> on_drop);
  void AddColumns(const ViewSettings& before);
  void AddRegions(const ViewSettings& before);
  void SortByDistance();

  Stage& stage_;
  std::vector<Watch> watches_;
  // The frame up to which it has seen every region that was made.
  Version surveyed_ = 0;
  std::uint64_t request_ = 0;
  // What the watches were chosen for.
  ViewSettings planned_;
  std::vector<Column*> columns_;
  // It lacks some that it covers.
  bool was_refused_ = false;
};

}  // namespace tessera::gateway
