// Tells who is calling the admin API, and signs browsers in.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "common/time.h"

namespace tessera::orchestrator {

// In rising order of what it allows.
enum class Credential : std::uint8_t { kNone, kSession, kToken };

// What a transport knows of a call's origin. Only the peer can be trusted.
struct Introduction {
  std::string_view authorization;
  std::string_view stated_name;
  std::string_view peer;
};

inline constexpr const char* kStatedNameHeader = "tessera-operator";

struct Caller {
  Credential credential = Credential::kNone;
  // At most 64 printable ASCII characters.
  std::string stated_name;
  std::string peer;
};

// A session is signed with the token and is not stored. So it outlasts a restart or a failover,
// and a new token ends them all. Thread-safe.
class Credentials {
 public:
  static constexpr Duration kCodeLifetime = std::chrono::minutes(10);
  static constexpr Duration kSessionLifetime = std::chrono::hours(12);
  // A further one replaces the oldest.
  static constexpr std::size_t kMaxCodes = 64;

  explicit Credentials(std::string token) : token_(std::move(token)) {}

  Caller Identify(const Introduction& introduction, WallTime now) const;

  absl::StatusOr<std::string> MakeCode(WallTime now);
  // Each returns a session that lasts for kSessionLifetime, or UNAUTHENTICATED.
  absl::StatusOr<std::string> SignInWithCode(std::string_view code, WallTime now);
  absl::StatusOr<std::string> SignInWithToken(std::string_view token, WallTime now) const;

 private:
  struct Code {
    std::string text;
    WallTime expires;
  };

  std::string SessionUntil(std::int64_t unix_ms) const;
  bool PresentsSession(std::string_view authorization, WallTime now) const;

  const std::string token_;
  absl::Mutex mutex_;
  std::deque<Code> codes_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tessera::orchestrator
