// Streams between simulated processes, which behave like gRPC's over TCP.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "testing/cluster/timeline.h"

namespace tessera::sim {

class Network;

// Messages arrive in order or not at all. A partition holds them back; a reset drops them.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  enum End : std::uint8_t { kClient, kServer };

  Stream(Network& network, Process& client, Process& server);

  // `deliver` runs in the process at the other end.
  void Send(End from, Task deliver);
  // The other end hears of it after what was sent before.
  void Close(End end);
  void Reset();
  // From now on it silently carries nothing, as when a router has forgotten the connection.
  void Deaden() { dead_ = true; }

  void OnClosed(End end, Task task) { ends_[end].on_closed = std::move(task); }
  bool IsOpen(End end) const { return ends_[end].open; }
  const Process& process(End end) const { return *ends_[end].process; }

 private:
  struct Side {
    Process* process = nullptr;
    bool open = true;
    Task on_closed;
    std::deque<std::pair<Duration, Task>> outgoing;
    bool pumping = false;
  };

  static End Other(End end) { return end == kClient ? kServer : kClient; }
  void PumpLater(End from);
  void Pump(End from);
  void NoteClosed(End end);

  Network& network_;
  std::array<Side, 2> ends_;
  bool dead_ = false;
};

class Network {
 public:
  explicit Network(Timeline& timeline) : timeline_(timeline) {}

  std::shared_ptr<Stream> Dial(Process& client, Process& server);
  // Closes a dead process's streams, and refuses connections to it from now on. Without this call
  // a death is silent, as when a machine is lost.
  void AnnounceDeath(const Process& process);
  bool Refuses(const Process& client, const Process& server) const;

  // In one direction.
  void Cut(const Process& from, const Process& to, Duration length);
  // From everybody, in both directions.
  void Isolate(const Process& process, Duration length) { Cut(process, process, length); }
  bool IsCut(const Process& from, const Process& to) const;
  // Messages take up to `most` for a while.
  void Delay(Duration most, Duration length);
  // Each of these strikes some of the process's streams.
  void ResetStreamsOf(const Process& process);
  // Keepalive finds them after `length`, and resets them.
  void DeadenStreamsOf(const Process& process, Duration length);

  Timeline& timeline() { return timeline_; }
  Duration Latency();

 private:
  std::vector<std::shared_ptr<Stream>> StreamsOf(const Process& process);

  Timeline& timeline_;
  std::vector<std::weak_ptr<Stream>> streams_;
  std::vector<const Process*> announced_dead_;
  std::map<std::pair<const Process*, const Process*>, Duration> cut_until_;
  Duration longest_delay_{};
  Duration delayed_until_{};
};

}  // namespace tessera::sim
