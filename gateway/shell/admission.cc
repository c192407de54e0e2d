#include "gateway/shell/admission.h"

#include <arpa/inet.h>

#include <utility>

#include "common/process/address.h"
#include "common/process/token.h"
#include "common/status.h"
#include "gateway/tickets/tickets.h"

namespace tessera::gateway {
namespace {

constexpr std::size_t kGuestNameDigits = 16;
constexpr Duration kGuestTicketLife = std::chrono::days(30);

absl::StatusOr<Claims> NewGuest(const std::string& world) {
  TESSERA_ASSIGN_OR_RETURN(const std::string digits, RandomToken());
  return Claims{
      .character = "guest-" + digits.substr(0, kGuestNameDigits), .world = world, .guest = true};
}

}  // namespace

bool IsLoopback(std::string_view host) {
  in_addr address{};
  if (inet_pton(AF_INET, std::string(host).c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "localhost" || host == "::1";
}

bool IsLocalRequest(std::string_view host, std::string_view origin) {
  absl::StatusOr<Address> address = ParseAddress(host);
  if (!address.ok()) address = ParseAddress(std::string(host) + ":80");
  return address.ok() && IsLoopback(address->host) &&
         (origin.empty() || origin == "http://" + std::string(host));
}

absl::StatusOr<Ticket> Admission::Check(std::string_view ticket, bool is_local, WallTime now,
                                        std::string& replacement) const {
  TESSERA_ASSIGN_OR_RETURN(
      Claims claims, ticket.empty() ? NewGuest(world) : VerifyTicket(ticket, secret, world, now));
  if (claims.guest) {
    if (!allows_guests) {
      return absl::PermissionDeniedError("this gateway has no anonymous play; bring a ticket");
    }
    if (!is_local) {
      return absl::PermissionDeniedError(
          "anonymous play is only for the gateway's own page, and for programs on its machine");
    }
    claims.expires = now + kGuestTicketLife;
    TESSERA_ASSIGN_OR_RETURN(replacement, MintTicket(claims, secret));
  }
  return Ticket{std::move(claims.character), std::move(claims.role)};
}

}  // namespace tessera::gateway
