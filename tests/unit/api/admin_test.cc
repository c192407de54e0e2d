// Who may call the admin API, and what is logged of it.
#include "orchestrator/api/admin.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "common/process/token.h"
#include "orchestrator/api/admin_http.h"
#include "orchestrator/api/store_readers.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::orchestrator {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kToken = "the.token";
constexpr WallTime kNoon = FromUnixMs(1'800'000'000'000);

Credential CredentialOf(const Credentials& credentials, const std::string& secret, WallTime now) {
  return credentials.Identify({.authorization = Bearer(secret)}, now).credential;
}

TEST(CredentialsTest, ASessionOutlastsTheProcessButNotItsLifetimeOrTheToken) {
  const std::string session = Credentials(kToken).SignInWithToken(kToken, kNoon).value();
  EXPECT_THAT(session, Not(HasSubstr(kToken)));
  const Credentials restarted(kToken);
  const WallTime expiry = kNoon + Credentials::kSessionLifetime;
  EXPECT_EQ(CredentialOf(restarted, session, expiry - 1s), Credential::kSession);
  EXPECT_EQ(CredentialOf(restarted, session, expiry), Credential::kNone);
  EXPECT_EQ(CredentialOf(Credentials("another"), session, kNoon), Credential::kNone);
  EXPECT_EQ(CredentialOf(restarted, kToken, expiry), Credential::kToken);
  EXPECT_FALSE(restarted.SignInWithToken(session, kNoon).ok());
  EXPECT_FALSE(restarted.SignInWithToken("", kNoon).ok());
}

TEST(CredentialsTest, NoChangeToASessionLeavesItValid) {
  const Credentials credentials(kToken);
  const std::string session = credentials.SignInWithToken(kToken, kNoon).value();
  for (std::size_t place = 0; place < session.size(); ++place) {
    std::string changed = session;
    changed[place] = changed[place] == '9' ? '8' : '9';
    EXPECT_EQ(CredentialOf(credentials, changed, kNoon), Credential::kNone) << changed;
    EXPECT_EQ(CredentialOf(credentials, session.substr(0, place), kNoon), Credential::kNone);
  }
}

TEST(CredentialsTest, ACodeWorksOnceAndBrieflyAndIsNoCredentialItself) {
  Credentials credentials(kToken);
  const std::string code = credentials.MakeCode(kNoon).value();
  const std::string late = credentials.MakeCode(kNoon).value();
  EXPECT_EQ(CredentialOf(credentials, code, kNoon), Credential::kNone);
  EXPECT_TRUE(credentials.SignInWithCode(code, kNoon + 1min).ok());
  EXPECT_FALSE(credentials.SignInWithCode(code, kNoon + 1min).ok());
  EXPECT_FALSE(credentials.SignInWithCode(late, kNoon + Credentials::kCodeLifetime).ok());
  EXPECT_FALSE(credentials.SignInWithCode("", kNoon).ok());

  for (std::size_t more = 0; more < Credentials::kMaxCodes; ++more) {
    ASSERT_TRUE(credentials.MakeCode(kNoon).ok());
  }
  EXPECT_FALSE(credentials.SignInWithCode(late, kNoon).ok());
}

TEST(CredentialsTest, AStatedNameIsShortAndPrintable) {
  const std::string name = "a\x1b[2J\xff" + std::string(100, 'b');
  EXPECT_EQ(Credentials(kToken).Identify({.stated_name = name}, kNoon).stated_name,
            "a?[2J?" + std::string(58, 'b'));
}

TEST(ActionLogTest, StrangersCannotPushOutWhatOperatorsDid) {
  ActionLog log;
  log.Record({.credential = Credential::kToken}, "Drain", "{}", absl::OkStatus(), kNoon);
  for (std::size_t call = 0; call < 2 * ActionLog::kMaxActions; ++call) {
    log.Record({}, "Stop", "", absl::UnauthenticatedError("no"), kNoon);
  }
  v1::ListActionsRequest all;
  all.set_limit(5000);
  const v1::ListActionsResponse kept = log.List(all);
  ASSERT_EQ(kept.actions_size(), ActionLog::kMaxStrangersActions + 1);
  EXPECT_EQ(kept.actions().rbegin()->method(), "Drain");

  for (std::size_t call = 0; call < 2 * ActionLog::kMaxActions; ++call) {
    log.Record({.credential = Credential::kToken}, "Hold", "{}", absl::OkStatus(), kNoon);
  }
  EXPECT_EQ(log.List(all).actions_size(), ActionLog::kMaxStrangersActions + ActionLog::kMaxActions);
  EXPECT_EQ(log.List({}).actions_size(), 100);
}

TEST(ActionLogTest, StrangersTakeOnlyASmallPartOfAShortList) {
  ActionLog log;
  for (const Credential credential : {Credential::kToken, Credential::kNone}) {
    for (int call = 0; call < 30; ++call) {
      log.Record({.credential = credential}, "Hold", "", absl::UnauthenticatedError(""), kNoon);
    }
  }
  v1::ListActionsRequest request;
  request.set_limit(20);
  const v1::ListActionsResponse listed = log.List(request);
  EXPECT_EQ(listed.actions_size(), 20);
  EXPECT_EQ(std::ranges::count(listed.actions(), "token", &v1::OperatorAction::credential), 16);
}

TEST(ActionLogTest, AnActionWhoseCallerLeftHasNotFailed) {
  ActionLog log;
  log.Record({.credential = Credential::kToken}, "Drain", "{}", absl::CancelledError(), kNoon);
  EXPECT_EQ(log.List({}).actions(0).outcome(), "UNKNOWN");
}

TEST(ActionLogTest, ALongRequestIsCutBetweenCharacters) {
  std::string request = "x";
  for (int letter = 0; letter < 600; ++letter) request += "é";
  ActionLog log;
  log.Record({.credential = Credential::kToken}, "Hold", request, absl::OkStatus(), kNoon);
  EXPECT_EQ(log.List({}).actions(0).request(), request.substr(0, 511));
}

TEST(StoreReadersTest, RefusesOneTooManyAndFreesEachPlace) {
  StoreReaders readers;
  int running = 0;
  const std::function<absl::Status()> read_and_begin_another = [&] {
    ++running;
    return readers.Run(read_and_begin_another);
  };
  EXPECT_TRUE(absl::IsResourceExhausted(readers.Run(read_and_begin_another)));
  EXPECT_EQ(running, StoreReaders::kMost);
  EXPECT_TRUE(readers.Run(absl::OkStatus).ok());
}

// A few methods behind the real routes.
class AdminRoutesTest : public testing::Test {
 protected:
  AdminRoutesTest() {
    admin_.AddUnary<v1::RebalanceRequest>(Purpose::kAct, [this](const auto&, const Call&) {
      return outcome_.ok() ? absl::StatusOr<v1::RebalanceResponse>(absl::in_place) : outcome_;
    });
    admin_.AddUnary<v1::SignInRequest>(Purpose::kSignIn, [](const auto&, const Call&) {
      return absl::StatusOr<v1::SignInResponse>(absl::in_place);
    });
    AddAdminRoutes(admin_, [] { return false; }, routes_);
  }

  http::Response Post(const std::string& method, const std::string& body,
                      const std::string& secret = kToken) {
    const auto route = std::ranges::find(routes_, "/api/v1/" + method, &http::Route::path);
    return route->handler(
        {.body = body,
         .headers = {{"authorization", Bearer(secret)}, {kStatedNameHeader, "me"}},
         .peer = "192.0.2.1:5"});
  }

  v1::ListActionsResponse Logged() const { return admin_.actions().List({}); }

  absl::Status outcome_;
  Admin admin_{kToken, [](Message&) {}};
  std::vector<http::Route> routes_;
};

TEST_F(AdminRoutesTest, AnActionIsLoggedWithWhoAndWhatButADryRunIsNot) {
  EXPECT_THAT(Post("Rebalance", R"({"dry_run":true})").body, HasSubstr(R"("moves":[])"));
  EXPECT_EQ(Logged().actions_size(), 0);
  outcome_ = absl::NotFoundError("no such thing");
  EXPECT_EQ(Post("Rebalance", R"({ "policy": "pack" })").body,
            R"({"ok":false,"code":"NOT_FOUND","error":"no such thing"})");
  const v1::OperatorAction action = Logged().actions(0);
  EXPECT_EQ(action.method(), "Rebalance");
  EXPECT_EQ(action.request(), R"({"policy":"pack"})");
  EXPECT_EQ(action.credential(), "token");
  EXPECT_EQ(action.peer(), "192.0.2.1:5");
  EXPECT_EQ(action.stated_name(), "me");
  EXPECT_EQ(action.outcome(), "NOT_FOUND");
}

TEST_F(AdminRoutesTest, ARefusalIsLoggedAndNoSecretIs) {
  EXPECT_EQ(Post("Rebalance", R"({"policy":"secret"})", "secret").status, 401);
  EXPECT_EQ(Post("SignIn", R"({"token":"secret"})", "").status, 200);
  EXPECT_EQ(Post("SignIn", R"({"secret":1})", "").status, 400);
  EXPECT_EQ(Logged().actions_size(), 3);
  EXPECT_EQ(Logged().actions(2).outcome(), "UNAUTHENTICATED");
  EXPECT_THAT(Logged().DebugString(), Not(HasSubstr("secret")));
}

TEST_F(AdminRoutesTest, GrpcCodesBecomeHttpStatuses) {
  using enum absl::StatusCode;
  for (const auto& [code, status] : {std::pair(kFailedPrecondition, 400),
                                     {kPermissionDenied, 403},
                                     {kAborted, 409},
                                     {kResourceExhausted, 429},
                                     {kDataLoss, 500},
                                     {kUnavailable, 503}}) {
    outcome_ = absl::Status(code, "");
    EXPECT_EQ(Post("Rebalance", "").status, status);
  }
}

TEST_F(AdminRoutesTest, AMangledBodyIsServedOrRefusedAndNothingElse) {
  std::mt19937 random(7);
  EXPECT_EQ(Post("Rebalance", std::string(60'000, '[')).status, 400);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string body = R"({"dryRun":true,"policy":"caf\u00e9 é"})";
    body[random() % body.size()] = static_cast<char>(random());
    body.resize(body.size() - random() % 2 * (random() % body.size()));
    EXPECT_THAT(Post("Rebalance", body).status, testing::AnyOf(200, 400)) << body;
  }
}

}  // namespace
}  // namespace tessera::orchestrator
