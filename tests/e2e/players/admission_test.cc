// Who a real gateway lets in.
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tests/e2e/players/plaza_test.h"
#include "tests/e2e/players/raw_socket.h"

namespace tessera::e2e {
namespace {

// Nothing if it is welcomed.
std::optional<CloseReason> RefusalOfGuest(const v1::GatewayState& gateway,
                                          const std::string& headers) {
  const RawSocket socket(UrlOf(gateway));
  socket.Upgrade(headers);
  client::Core guest("");
  socket.Join(guest);
  return guest.closed() ? std::optional(EndOf(guest)) : std::nullopt;
}

using AdmissionTest = PlazaTest;

TEST_F(AdmissionTest, OnlyASoundTicketLogsInAndASecondLoginReplacesTheFirst) {
  Process& up = Open(1);
  const std::string minted(absl::StripAsciiWhitespace(Tessera({"ticket", "scout"})));
  client::Core& scout = Connect(minted);
  EXPECT_EQ(scout.character(), CharacterId("scout"));
  scout.Send("release", {{"value", std::int64_t{1}}});
  PlayUntil("the command to settle", [&] { return scout.unsettled() == 0; });
  EXPECT_EQ(std::get<client::Rejected>(scout.TakeNotices().at(0)).reason, Rejection::kRole);

  gateway::Claims expired = ClaimsOf("scout");
  expired.expires = WallNow() - std::chrono::seconds(2);
  EXPECT_EQ(EndOf(Connect(Sign(*this, expired))), CloseReason::kTicketExpired);
  EXPECT_EQ(EndOf(Connect("scout")), CloseReason::kBadTicket);
  EXPECT_EQ(EndOf(Connect(Must(gateway::MintTicket(ClaimsOf("scout"), token())))),
            CloseReason::kBadTicket);
  const Json elsewhere(Tessera({"ticket", "scout", "--world", "elsewhere", "--json"}));
  EXPECT_EQ(EndOf(Connect(elsewhere["ticket"].Text())), CloseReason::kBadTicket);
  EXPECT_EQ(scout.state(), ClientState::kPlaying);

  EXPECT_EQ(Connect(minted).state(), ClientState::kPlaying);
  PlayUntil("the first to be closed", [&] { return scout.state() == ClientState::kEnded; });
  EXPECT_EQ(EndOf(scout), CloseReason::kReplaced);

  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(TicketSecretPath(data_folder())).permissions(),
            perms::owner_read | perms::owner_write);
  EXPECT_THAT(up.Errors(), testing::Not(testing::HasSubstr(minted)));
}

TEST_F(AdmissionTest, AnonymousPlayIsOnlyForThisMachineAndOnlyUnderUp) {
  Open(1);
  const v1::GatewayState local = AwaitGateway(*this, "gateway-1");
  const std::string port = absl::StrCat(":", UrlOf(local).port, "\r\n");
  const EntityId guest = Connect("").character();
  EXPECT_TRUE(IsCharacter(guest));
  EXPECT_THAT(Connect("").character(), testing::Not(testing::AnyOf(guest, EntityId{})));
  EXPECT_EQ(RefusalOfGuest(local, "Origin: http://127.0.0.1" + port), std::nullopt);

  for (const std::string& headers :
       {std::string("Origin: https://games.example\r\n"),
        absl::StrCat("Host: games.example", port, "Origin: http://games.example", port),
        std::string("X-Forwarded-For: 192.0.2.1\r\n")}) {
    EXPECT_EQ(RefusalOfGuest(local, headers), CloseReason::kBadTicket) << headers;
  }

  StartGateway("by-hand");
  EXPECT_EQ(RefusalOfGuest(AwaitGateway(*this, "by-hand"), ""), CloseReason::kBadTicket);
}

}  // namespace
}  // namespace tessera::e2e
