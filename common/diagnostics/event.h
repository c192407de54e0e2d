// What a caller tells the recorder. It is numbers and closed sets of words, so that there is no
// place for an identity, an address or a payload.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/diagnostics/vocabulary.h"
#include "common/ids.h"
#include "common/time.h"

namespace tessera::diagnostics {

// A gateway's link, as `player-N`. It says nothing of who is playing.
enum class Owner : std::uint32_t { kSystem = 0 };
inline constexpr std::uint32_t kMaxOwner = 1'000'000;

constexpr Owner OwnerOf(std::uint64_t link) {
  return static_cast<Owner>((link - 1) % kMaxOwner + 1);
}

// Follows one request from process to process. Each works it out from what it already knows, so
// none is sent. The forms below differ from each other, whatever the numbers.
struct Correlation {
  // `gateway` is its incarnation.
  static constexpr Correlation OfCommand(std::uint64_t gateway, std::uint64_t link,
                                         std::uint64_t sequence) {
    // Nine digits: short enough to type, and above any worker's id.
    const std::uint64_t epoch = 100'000'000 + gateway % 900'000'000;
    return {epoch, Raw(OwnerOf(link)), static_cast<std::int64_t>(sequence)};
  }
  static constexpr Correlation OfSession(std::uint64_t gateway, std::uint64_t link) {
    return OfCommand(gateway, link, 0);
  }
  static constexpr Correlation OfParcel(WorkerId from, WorkerId to, std::uint64_t sequence) {
    return {Raw(from), Raw(to), static_cast<std::int64_t>(sequence)};
  }
  static constexpr Correlation OfSave(WorkerId worker, std::uint64_t sequence) {
    return {Raw(worker), 0, static_cast<std::int64_t>(sequence)};
  }
  // By the epoch of the new lease.
  static constexpr Correlation OfMove(Epoch epoch) { return {Raw(epoch), 0, 0}; }

  constexpr bool empty() const { return epoch == 0; }
  // `epoch-instance-revision`, or nothing if it is empty.
  std::string ToString() const;
  auto operator<=>(const Correlation&) const = default;

  std::uint64_t epoch = 0;
  std::uint64_t instance = 0;
  std::int64_t revision = 0;
};

// What an event is about: its `entity`.
class Subject {
 public:
  constexpr Subject() = default;
  // A name from the game's source or its world file, such as a command's. It must never be text
  // that a client or a running game chose. It has to outlive the call that records it.
  static constexpr Subject Declared(std::string_view name) { return {name, kNoWorker}; }
  static constexpr Subject Worker(WorkerId worker) { return {"worker:", worker}; }

  // At most 128 bytes, with `_` for each that is not one of A-Z a-z 0-9 . : _ -
  std::string ToToken() const;
  // Equal for equal tokens.
  std::uint64_t Fingerprint() const;

 private:
  constexpr Subject(std::string_view name, WorkerId worker) : name_(name), worker_(worker) {}

  std::string_view name_;
  WorkerId worker_ = kNoWorker;
};

struct Event {
  Channel channel{};
  Stage stage{};
  Outcome outcome = Outcome::kAccepted;
  Reason reason = outcome == Outcome::kExecuted ? Reason::kExecuted : Reason::kAccepted;
  Correlation correlation;
  Owner owner = Owner::kSystem;
  Subject subject;
  std::uint32_t retries = 0;
  // Since the request began. That of a terminal outcome counts as end-to-end latency.
  Duration elapsed{};
};

}  // namespace tessera::diagnostics
