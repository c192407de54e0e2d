#include "gateway/tickets/tickets.h"

#include <jwt.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "common/status.h"
#include "tessera/sessions.h"

namespace tessera::gateway {
namespace {

// A login service's clock may be this far ahead of a gateway's.
constexpr double kNotBeforeLeewaySeconds = 60;
// In the year 2255, and so within WallTime. A time in milliseconds is far past it.
constexpr double kLatestUnixSeconds = 9e9;

using Jwt = std::unique_ptr<jwt_t, decltype(&jwt_free)>;
using JwtText = std::unique_ptr<char, decltype(&std::free)>;

const unsigned char* KeyOf(std::string_view secret) {
  return reinterpret_cast<const unsigned char*>(secret.data());
}

std::string TextOf(const Jwt& jwt, const char* claim) {
  const char* text = jwt_get_grant(jwt.get(), claim);
  return text != nullptr ? text : "";
}

// Empty if there is no such claim.
std::string JsonOf(const Jwt& jwt, const char* claim) {
  const JwtText json(jwt_get_grants_json(jwt.get(), claim), std::free);
  return json != nullptr ? json.get() : "";
}

// From the JSON, since a time may have a fraction, which libjwt would read as zero.
absl::StatusOr<double> UnixSecondsOf(const Jwt& jwt, const char* claim) {
  double seconds = 0;
  if (absl::SimpleAtod(JsonOf(jwt, claim), &seconds) && seconds >= 0 &&
      seconds <= kLatestUnixSeconds) {
    return seconds;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the ticket's \"", claim, "\" must be a time, in seconds since 1970"));
}

absl::Status CheckNames(const Claims& claims) {
  for (const std::string* name : {&claims.character, &claims.role}) {
    if (name->empty() || name->size() > kMaxTicketNameBytes ||
        std::ranges::any_of(*name, absl::ascii_iscntrl)) {
      return absl::InvalidArgumentError(
          absl::StrCat("a ticket's character (\"sub\") and \"role\" must each be text of 1 to ",
                       kMaxTicketNameBytes, " bytes, without control characters"));
    }
  }
  return absl::OkStatus();
}

// Some libraries write even a single audience as a list.
bool IsFor(const Jwt& jwt, const std::string& world) {
  if (TextOf(jwt, "aud") == world) return true;
  jwt_t* made = nullptr;
  if (jwt_new(&made) != 0) return false;
  const Jwt expected(made, jwt_free);
  return jwt_add_grant(made, "aud", world.c_str()) == 0 &&
         JsonOf(jwt, "aud") == "[" + JsonOf(expected, "aud") + "]";
}

absl::StatusOr<Jwt> Authenticate(std::string_view ticket, std::string_view secret) {
  // libjwt checks no signature if it is given no key, and reads only as far as a zero byte.
  const bool is_fit = !secret.empty() && std::ranges::all_of(ticket, absl::ascii_isgraph);
  jwt_t* decoded = nullptr;
  if (is_fit && jwt_decode(&decoded, std::string(ticket).c_str(), KeyOf(secret),
                           static_cast<int>(secret.size())) == 0) {
    Jwt jwt(decoded, jwt_free);
    if (jwt_get_alg(decoded) == JWT_ALG_HS256) return jwt;
  }
  return absl::InvalidArgumentError(
      "the ticket is not a JWT that is signed with HS256 and this world's ticket secret");
}

}  // namespace

absl::StatusOr<std::string> MintTicket(const Claims& claims, std::string_view secret) {
  TESSERA_RETURN_IF_ERROR(CheckNames(claims));
  jwt_t* made = nullptr;
  if (jwt_new(&made) != 0) return absl::InternalError("cannot make a ticket");
  const Jwt jwt(made, jwt_free);
  const auto expires = std::chrono::ceil<std::chrono::seconds>(claims.expires.time_since_epoch());
  const bool is_whole =
      jwt_add_grant(made, "sub", claims.character.c_str()) == 0 &&
      jwt_add_grant(made, "role", claims.role.c_str()) == 0 &&
      jwt_add_grant(made, "aud", claims.world.c_str()) == 0 &&
      jwt_add_grant_int(made, "exp", expires.count()) == 0 &&
      (!claims.guest || jwt_add_grant_bool(made, "guest", 1) == 0) &&
      jwt_set_alg(made, JWT_ALG_HS256, KeyOf(secret), static_cast<int>(secret.size())) == 0;
  const JwtText ticket(is_whole ? jwt_encode_str(made) : nullptr, std::free);
  if (ticket == nullptr) return absl::InvalidArgumentError("a ticket's names must be UTF-8");
  return ticket.get();
}

absl::StatusOr<Claims> VerifyTicket(std::string_view ticket, std::string_view secret,
                                    const std::string& world, WallTime now) {
  TESSERA_ASSIGN_OR_RETURN(const Jwt jwt, Authenticate(ticket, secret));
  if (!IsFor(jwt, world)) {
    return absl::InvalidArgumentError("the ticket's \"aud\" must be this world's name, " + world);
  }
  TESSERA_ASSIGN_OR_RETURN(const double expires, UnixSecondsOf(jwt, "exp"));
  Claims claims{.character = TextOf(jwt, "sub"),
                .role = TextOf(jwt, "role"),
                .world = world,
                .expires = WallTime(FromSeconds(expires)),
                .guest = JsonOf(jwt, "guest") == "true"};
  TESSERA_RETURN_IF_ERROR(CheckNames(claims));
  if (!JsonOf(jwt, "nbf").empty()) {
    TESSERA_ASSIGN_OR_RETURN(const double not_before, UnixSecondsOf(jwt, "nbf"));
    if (ToSeconds(now.time_since_epoch()) + kNotBeforeLeewaySeconds < not_before) {
      return absl::InvalidArgumentError("the ticket is not valid yet");
    }
  }
  if (now >= claims.expires) return absl::DeadlineExceededError("the ticket has expired");
  return claims;
}

}  // namespace tessera::gateway
