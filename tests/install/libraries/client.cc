// client URL <TICKET: logs in, and succeeds once it sees its own character.
#include <chrono>
#include <iostream>
#include <optional>
#include <string>

#include "tessera/client/connection.h"

int main(int argc, char** argv) {
  namespace client = tessera::client;
  const std::optional<client::GatewayUrl> url = client::GatewayUrl::Parse(argv[argc - 1]);
  std::string ticket;
  if (!url || !(std::cin >> ticket)) return 2;

  client::Transport transport;
  const client::Connection connection(transport, {.gateways = {*url}, .ticket = ticket});
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (std::chrono::steady_clock::now() < give_up) {
    transport.Poll(std::chrono::milliseconds(10));
    if (connection.core().view().Contains(connection.core().character())) return 0;
  }
  std::cerr << "it never saw its character. " << connection.failure() << "\n";
  return 1;
}
