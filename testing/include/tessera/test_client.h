// A client of a test's mesh: see Mesh::Connect.
#pragma once

#include <string>
#include <string_view>

#include "tessera/client/core.h"

namespace tessera::testing {

struct ClientOptions {
  std::string role = "player";
  SessionKind kind = SessionKind::kPlayer;
  // The one to try first, such as "g2". Empty for any.
  std::string gateway = {};
};

// The real client's core, on the mesh's own network. What it sends goes out when time next passes.
// Whenever its connection ends with a reason that allows it, it resumes on the next gateway.
class Client : public client::Core {
 public:
  using Core::Core;
  virtual ~Client() = default;
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  // That of its latest connection.
  virtual std::string gateway() const = 0;

  // Drops the connection, and stays away until Resume.
  virtual void Cut() = 0;
  // The same, but the gateway is not told, as when a phone goes into a tunnel.
  virtual void Vanish() = 0;
  // On that gateway, or else on the next.
  virtual void Resume(const std::string& gateway = {}) = 0;

  // Has the gateway find it too slow for this share of its frames, from 0 to 1.
  virtual void SkipFrames(double share) = 0;
  // Sends any bytes as one message, unknown to the core.
  virtual void SendBytes(std::string_view message) = 0;
};

}  // namespace tessera::testing
