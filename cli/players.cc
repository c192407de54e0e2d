#include "cli/players.h"

#include <atomic>

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/mesh_client.h"
#include "cli/render.h"
#include "common/process/clock.h"
#include "common/process/signals.h"
#include "common/process/token.h"
#include "common/status.h"
#include "gateway/bots/bots.h"
#include "gateway/tickets/tickets.h"

namespace tessera::cli {
namespace {

constexpr int kMostBots = 50'000;
// A bot may have to resume at any time from its join to its logout.
constexpr Duration kBotTicketMargin = std::chrono::hours(1);

struct TicketOptions {
  std::string role = gateway::kDefaultRole;
  // Empty for that of the running mesh.
  std::string world;
};

struct BotsOptions {
  int count = 100;
  double seconds = 10;
  double rate = 5;
  int decode_every = 1;
  std::string prefix = "bot-";
  // Empty for those of the running mesh.
  std::vector<std::string> gateways;
  TicketOptions ticket;
};

// Mints tickets that differ only in their character.
struct Issuer {
  absl::StatusOr<std::string> TicketFor(const std::string& character) const {
    gateway::Claims own = claims;
    own.character = character;
    return gateway::MintTicket(own, secret);
  }

  gateway::Claims claims;
  std::string secret;
};

absl::StatusOr<Issuer> IssuerFor(const TicketOptions& options, Duration life,
                                 const MeshLocation& mesh) {
  Issuer issuer{{.role = options.role, .world = options.world, .expires = WallNow() + life}};
  TESSERA_ASSIGN_OR_RETURN(issuer.secret, FindTicketSecret(mesh.data_folder));
  if (options.world.empty()) {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, MeshClient(mesh).GetSummary());
    issuer.claims.world = state.world();
  }
  return issuer;
}

absl::Status PrintTicket(const std::string& character, const TicketOptions& options, Duration life,
                         const Context& context) {
  TESSERA_ASSIGN_OR_RETURN(const Issuer issuer, IssuerFor(options, life, context.mesh));
  TESSERA_ASSIGN_OR_RETURN(const std::string ticket, issuer.TicketFor(character));
  JsonWriter json;
  json.BeginObject().Key("ticket").String(ticket).Key("character").String(character);
  json.Key("id").String(absl::StrCat(Raw(CharacterId(character))));
  json.Key("role").String(options.role).Key("world").String(issuer.claims.world);
  json.Key("expiresUnixMs").Integer(ToUnixMs(issuer.claims.expires));
  return context.console.Report(ticket + "\n", json);
}

absl::StatusOr<std::vector<client::GatewayUrl>> GatewaysToDial(std::vector<std::string> urls,
                                                               const MeshLocation& mesh) {
  if (urls.empty()) {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, MeshClient(mesh).GetSummary());
    for (const v1::GatewayState& gateway : state.gateways()) urls.push_back(gateway.client_url());
  }
  if (urls.empty()) {
    return absl::FailedPreconditionError(
        "the mesh has no gateway; start tessera-gateway, or `tessera up` with --gateways 1");
  }
  std::vector<client::GatewayUrl> gateways;
  for (const std::string& url : urls) {
    const std::optional<client::GatewayUrl> parsed = client::GatewayUrl::Parse(url);
    if (!parsed) {
      return absl::InvalidArgumentError(
          absl::StrCat("bots cannot dial ", url, "; give --gateway ws://HOST:PORT/ws"));
    }
    gateways.push_back(*parsed);
  }
  return gateways;
}

// Not a number, and so null in JSON, if there is none.
double MillisecondsOf(std::optional<Duration> delay) {
  return delay ? ToMilliseconds(*delay) : std::numeric_limits<double>::quiet_NaN();
}

void WriteBotsJson(const bots::Report& report, JsonWriter& json) {
  json.Key("connected").Integer(report.connected).Key("dropped").Integer(report.dropped);
  json.Key("commandP99Ms").Number(MillisecondsOf(report.command_p99));
  json.Key("kbitPerClient").Number(report.kbit_per_second);
  json.Key("commandP50Ms").Number(MillisecondsOf(report.command_p50));
  json.Key("seconds").Number(report.seconds);
  json.Key("commands").Integer(report.commands).Key("rejected").Integer(report.rejected);
  json.Key("framesPerSecond").Number(report.frames_per_second);
  json.Key("entitiesInView").Number(report.entities_in_view);
  json.Key("resumes").Integer(report.resumes).Key("rollbacks").Integer(report.rollbacks);
  json.Key("longestOutageMs").Number(ToMilliseconds(report.longest_outage));
  json.Key("failures").BeginObject();
  for (const auto& [cause, count] : report.failures) json.Key(cause).Integer(count);
  json.EndObject();
}

std::string BotsText(const bots::Report& report) {
  std::string text = absl::StrFormat(
      "%s connected, and %d dropped in %.1f s.\n"
      "Each got %.1f frames a second and %.1f kbit/s, with %.0f entities in view.\n",
      Counted(report.connected, "bot"), report.dropped, report.seconds, report.frames_per_second,
      report.kbit_per_second, report.entities_in_view);
  if (report.command_p99) {
    absl::StrAppendFormat(&text, "%s, %d rejected: settled in %.1f ms at p50, and %.1f at p99.\n",
                          Counted(report.commands, "command"), report.rejected,
                          MillisecondsOf(report.command_p50), MillisecondsOf(report.command_p99));
  } else if (report.connected > 0) {
    text += "They sent nothing: that takes a command `walk`, with floats `x` and `z`.\n";
  }
  if (report.resumes > 0 || report.rollbacks > 0) {
    absl::StrAppendFormat(&text, "%s, after at most %.0f ms, and %s.\n",
                          Counted(report.resumes, "resume"), ToMilliseconds(report.longest_outage),
                          Counted(report.rollbacks, "rollback"));
  }
  for (const auto& [cause, count] : report.failures) {
    absl::StrAppend(&text, Counted(count, "bot"), " not playing: ", absl::CHexEscape(cause), "\n");
  }
  return text;
}

absl::Status RunBots(const BotsOptions& options, const Context& context) {
  bots::Plan plan{.count = options.count,
                  .turns_per_second = options.rate,
                  .decode_every = options.decode_every,
                  .duration = FromSeconds(options.seconds)};
  TESSERA_ASSIGN_OR_RETURN(plan.gateways, GatewaysToDial(options.gateways, context.mesh));
  TESSERA_ASSIGN_OR_RETURN(
      const Issuer issuer,
      IssuerFor(options.ticket, plan.duration + kBotTicketMargin, context.mesh));
  plan.ticket_of = [&](int number) {
    return issuer.TicketFor(absl::StrCat(options.prefix, number));
  };
  std::atomic<bool> interrupted = false;
  const SignalWatcher signals([&](int) { interrupted = true; });
  plan.is_interrupted = [&] { return interrupted.load(); };

  TESSERA_ASSIGN_OR_RETURN(const bots::Report report, bots::Run(plan));
  JsonWriter json;
  WriteBotsJson(report, json.BeginObject());
  TESSERA_RETURN_IF_ERROR(context.console.Report(BotsText(report), json));
  if (report.failures.empty()) return absl::OkStatus();
  return absl::AbortedError("not every bot played to the end");
}

void AddTicketOptions(Subcommand& command, TicketOptions& options) {
  command.Option("--role ROLE", Text(options.role), "The ticket's role; player by default");
  command.Option("--world NAME", Text(options.world),
                 "The world's name; by default, that of the running mesh");
  command.TakesMesh();
}

void AddTicketCommand(Subcommand& root) {
  Subcommand& command = root.Add("ticket", "Sign a ticket with which a client logs in");
  auto& character = command.Keep<std::string>();
  auto& options = command.Keep<TicketOptions>();
  auto& seconds = command.Keep<std::optional<double>>();
  command.Positional("CHARACTER", Text(character), "The character's name");
  command.Option("--seconds SECONDS", Seconds(seconds), "How long it is valid; 3600 by default");
  AddTicketOptions(command, options);
  command.Example("tessera ticket scout", "A ticket for the character scout, good for an hour");
  command.Example("tessera ticket warden --role moderator --world meadow",
                  "One with another role, while no mesh is running");
  command.Runs([&](const Context& context) {
    return PrintTicket(character, options, FromSeconds(seconds.value_or(3600)), context);
  });
}

void AddBotsCommand(Subcommand& root) {
  Subcommand& command =
      root.Add("bots", "Connect real clients that stroll, and report what they get");
  auto& options = command.Keep<BotsOptions>();
  command.Option("--count N", Integer(options.count, 1, kMostBots), "How many; 100 by default");
  command.Option("--seconds SECONDS", Seconds(options.seconds),
                 "How long to measure, once all have joined; 10 by default");
  command.Option("--rate N", Number(options.rate, 0.1, 100),
                 "Commands a second from each; 5 by default");
  command.Option("--decode-every N", Integer(options.decode_every, 1, kMostBots),
                 "Only one in N decodes its view, which spares this machine; 1 by default");
  command.Option("--prefix TEXT", Text(options.prefix),
                 "Their characters are this and a number from 1; bot- by default");
  command.Option("--gateway URL,...", List(options.gateways),
                 "Where they connect; by default, every gateway of the mesh");
  AddTicketOptions(command, options.ticket);
  command.Example("tessera bots --count 500 --seconds 30", "Load the local mesh with 500 players");
  command.Runs([&options](const Context& context) { return RunBots(options, context); });
}

}  // namespace

void AddPlayerCommands(Subcommand& root) {
  AddTicketCommand(root);
  AddBotsCommand(root);
}

}  // namespace tessera::cli
