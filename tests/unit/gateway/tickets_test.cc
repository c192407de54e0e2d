// Tickets as another library would make them, and who may play without one.
#include "gateway/tickets/tickets.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <openssl/hmac.h>

#include <array>
#include <random>

#include "absl/strings/escaping.h"
#include "common/status.h"
#include "gateway/shell/admission.h"

namespace tessera::gateway {
namespace {

using testing::HasSubstr;

constexpr const char* kSecret = "a-secret-of-at-least-32-characters";
constexpr WallTime kNow = FromUnixMs(1'800'000'000'000);
constexpr const char* kSound = R"({"sub":"scout","role":"player","aud":"meadow","exp":1800000060})";

std::string Signed(const std::string& claims, const std::string& algorithm = "HS256",
                   const EVP_MD* hash = EVP_sha256(), const std::string& secret = kSecret) {
  const std::string text = absl::WebSafeBase64Escape(R"({"alg":")" + algorithm + R"("})") + "." +
                           absl::WebSafeBase64Escape(claims);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  HMAC(hash, secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(), &size);
  return text + "." + absl::WebSafeBase64Escape(std::string(digest.begin(), digest.begin() + size));
}

// The sound claims, of which a later member replaces an earlier.
std::string SoundBut(const std::string& member) {
  std::string claims = kSound;
  return Signed(claims.insert(claims.size() - 1, "," + member));
}

absl::StatusOr<Claims> Verify(std::string_view ticket) {
  return VerifyTicket(ticket, kSecret, "meadow", kNow);
}

TEST(TicketTest, OneFromAnotherSignerNamesItsCharacterAndRole) {
  const Claims claims = Verify(Signed(kSound)).value();
  EXPECT_EQ(claims.character, "scout");
  EXPECT_EQ(claims.role, "player");
  EXPECT_FALSE(claims.guest);
  for (const char* member : {R"("exp":1800000000.5)", R"("aud":["meadow"])", R"("nbf":1800000030)",
                             R"("iat":1800000000,"extra":{"a":[1]})", R"("sub":"Пётр \"I\"")"}) {
    EXPECT_EQ(Verify(SoundBut(member)).status(), absl::OkStatus()) << member;
  }
}

TEST(TicketTest, AMintedOneIsGoodUntilItExpires) {
  const WallTime expires = kNow + std::chrono::seconds(10);
  const std::string ticket = MintTicket({"scout", "warden", "meadow", expires}, kSecret).value();
  EXPECT_EQ(Verify(ticket).value().role, "warden");
  EXPECT_TRUE(absl::IsDeadlineExceeded(VerifyTicket(ticket, kSecret, "meadow", expires).status()));
  EXPECT_FALSE(MintTicket({"", "warden", "meadow", expires}, kSecret).ok());
  EXPECT_FALSE(MintTicket({"\xff", "warden", "meadow", expires}, kSecret).ok());
}

TEST(TicketTest, OnlyHs256WithTheSecretIsBelieved) {
  const std::string unsigned_one = Signed(kSound, "none");
  for (const std::string& ticket :
       {unsigned_one, unsigned_one.substr(0, unsigned_one.rfind('.') + 1),
        Signed(kSound, "HS512", EVP_sha512()), Signed(kSound, "RS256"), Signed(kSound, "ES256"),
        Signed(kSound, "HS256", EVP_sha256(), "another"), Signed(kSound) + std::string("\0x", 2),
        Signed("[]"), std::string(".."), std::string()}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Verify(ticket).status())) << ticket;
  }
  EXPECT_FALSE(VerifyTicket(unsigned_one, "", "meadow", kNow).ok());
}

TEST(TicketTest, AClaimThatIsMissingOrWrongIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {Signed(R"({"sub":"scout","role":"player","aud":"meadow"})"), "exp"},
      {Signed(R"({"sub":"scout","role":"player","exp":1800000060})"), "aud"},
      {Signed(R"({"sub":"scout","aud":"meadow","exp":1800000060})"), "role"},
      {SoundBut(R"("exp":"1800000060")"), "exp"},
      {SoundBut(R"("exp":1800000060000)"), "in seconds"},
      {SoundBut(R"("aud":"desert")"), "aud"},
      {SoundBut(R"("sub":7)"), "sub"},
      {SoundBut(R"("sub":"line\nbreak")"), "sub"},
      {SoundBut(R"("sub":")" + std::string(257, 'a') + '"'), "256 bytes"},
      {SoundBut(R"("nbf":1800001000)"), "not valid yet"}};
  for (const auto& [ticket, cause] : cases) {
    const absl::Status status = Verify(ticket).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << cause;
    EXPECT_THAT(MessageOf(status), HasSubstr(cause));
  }
  EXPECT_FALSE(Verify(SoundBut(R"("sub":"scout\u0000other")")).ok());
}

TEST(TicketTest, NoChangeToOneIsBelieved) {
  const std::string sound = Signed(kSound);
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string ticket = sound;
    const std::size_t place = random() % ticket.size();
    ticket.replace(place, random() % 4, random() % 4, static_cast<char>('!' + random() % 94));
    EXPECT_EQ(Verify(ticket).ok(), ticket == sound) << ticket;
  }
}

TEST(GuestTest, AGuestComesBackByItsTicketButOnlyWhereGuestsAreAllowed) {
  Admission admission{.secret = kSecret, .world = "meadow", .allows_guests = true};
  std::string ticket;
  std::string unused;
  const Ticket guest = admission.Check("", /*is_local=*/true, kNow, ticket).value();
  EXPECT_EQ(admission.Check(ticket, true, kNow, unused).value().character, guest.character);
  EXPECT_NE(admission.Check("", true, kNow, unused).value().character, guest.character);
  EXPECT_FALSE(admission.Check(ticket, /*is_local=*/false, kNow, unused).ok());
  EXPECT_TRUE(admission.Check(Signed(kSound), /*is_local=*/false, kNow, unused).ok());

  admission.allows_guests = false;
  EXPECT_FALSE(admission.Check("", true, kNow, unused).ok());
  EXPECT_FALSE(admission.Check(ticket, true, kNow, unused).ok());
}

TEST(GuestTest, ARequestIsLocalIfItsHostIsLoopbackAndItsOriginIsThatHost) {
  EXPECT_TRUE(IsLocalRequest("127.0.0.1:7090", ""));
  EXPECT_TRUE(IsLocalRequest("localhost", "http://localhost"));
  EXPECT_TRUE(IsLocalRequest("[::1]:7090", "http://[::1]:7090"));
  EXPECT_FALSE(IsLocalRequest("127.0.0.1:7090", "http://127.0.0.1:8000"));
  EXPECT_FALSE(IsLocalRequest("127.0.0.1:7090", "null"));
  EXPECT_FALSE(IsLocalRequest("127.0.0.1.example:7090", "http://127.0.0.1.example:7090"));
  EXPECT_FALSE(IsLocalRequest("localhost.example:7090", ""));
  EXPECT_FALSE(IsLocalRequest("", ""));
}

}  // namespace
}  // namespace tessera::gateway
