#include "testing/cluster/network.h"

#include <algorithm>

namespace tessera::sim {

using namespace std::chrono_literals;

Stream::Stream(Network& network, Process& client, Process& server) : network_(network) {
  ends_[kClient].process = &client;
  ends_[kServer].process = &server;
}

void Stream::Send(End from, Task deliver) {
  Side& side = ends_[from];
  if (!side.open || dead_) return;
  side.outgoing.emplace_back(network_.timeline().now() + network_.Latency(), std::move(deliver));
  if (!std::exchange(side.pumping, true)) PumpLater(from);
}

void Stream::PumpLater(End from) {
  Timeline& timeline = network_.timeline();
  const bool cut = network_.IsCut(process(from), process(Other(from)));
  const Duration wait = cut ? 50ms : ends_[from].outgoing.front().first - timeline.now();
  timeline.Deliver(wait, [self = shared_from_this(), from] { self->Pump(from); });
}

void Stream::Pump(End from) {
  Side& side = ends_[from];
  const End to = Other(from);
  const Timeline& timeline = network_.timeline();
  const bool cut = network_.IsCut(process(from), process(to));
  while (!cut && !side.outgoing.empty() && side.outgoing.front().first <= timeline.now()) {
    Task deliver = std::move(side.outgoing.front().second);
    side.outgoing.pop_front();
    ends_[to].process->Run([self = shared_from_this(), to, deliver = std::move(deliver)] {
      if (self->IsOpen(to)) deliver();
    });
  }
  side.pumping = !side.outgoing.empty();
  if (side.pumping) PumpLater(from);
}

void Stream::NoteClosed(End end) {
  Side& side = ends_[end];
  if (!std::exchange(side.open, false)) return;
  side.process->After(0s, [self = shared_from_this(), end] {
    if (const Task task = std::exchange(self->ends_[end].on_closed, nullptr)) task();
  });
}

void Stream::Close(End end) {
  Send(end, [this, end] { NoteClosed(Other(end)); });
  NoteClosed(end);
}

void Stream::Reset() {
  for (const End end : {kClient, kServer}) {
    ends_[end].outgoing.clear();
    NoteClosed(end);
  }
}

std::shared_ptr<Stream> Network::Dial(Process& client, Process& server) {
  const auto stream = std::make_shared<Stream>(*this, client, server);
  streams_.push_back(stream);
  if (Refuses(client, server)) stream->Close(Stream::kServer);
  return stream;
}

std::vector<std::shared_ptr<Stream>> Network::StreamsOf(const Process& process) {
  std::erase_if(streams_, [](const std::weak_ptr<Stream>& stream) { return stream.expired(); });
  std::vector<std::shared_ptr<Stream>> found;
  for (const std::weak_ptr<Stream>& known : streams_) {
    const std::shared_ptr<Stream> stream = known.lock();
    if (&stream->process(Stream::kClient) == &process ||
        &stream->process(Stream::kServer) == &process) {
      found.push_back(stream);
    }
  }
  return found;
}

void Network::AnnounceDeath(const Process& process) {
  announced_dead_.push_back(&process);
  for (const std::shared_ptr<Stream>& stream : StreamsOf(process)) {
    stream->Close(&stream->process(Stream::kClient) == &process ? Stream::kClient
                                                                : Stream::kServer);
  }
}

bool Network::Refuses(const Process& client, const Process& server) const {
  return std::ranges::count(announced_dead_, &server) > 0 && !IsCut(client, server) &&
         !IsCut(server, client);
}

void Network::Cut(const Process& from, const Process& to, Duration length) {
  Duration& until = cut_until_[{&from, &to}];
  until = std::max(until, timeline_.now() + length);
}

bool Network::IsCut(const Process& from, const Process& to) const {
  const auto is_cut = [&](const Process& a, const Process& b) {
    const auto found = cut_until_.find({&a, &b});
    return found != cut_until_.end() && timeline_.now() < found->second;
  };
  return is_cut(from, to) || is_cut(from, from) || is_cut(to, to);
}

void Network::Delay(Duration most, Duration length) {
  longest_delay_ = most;
  delayed_until_ = timeline_.now() + length;
}

void Network::ResetStreamsOf(const Process& process) {
  for (const std::shared_ptr<Stream>& stream : StreamsOf(process)) {
    if (timeline_.random().Chance(0.7)) stream->Reset();
  }
}

void Network::DeadenStreamsOf(const Process& process, Duration length) {
  for (const std::shared_ptr<Stream>& stream : StreamsOf(process)) {
    if (!timeline_.random().Chance(0.4)) continue;
    stream->Deaden();
    timeline_.After(length, [stream] { stream->Reset(); });
  }
}

Duration Network::Latency() {
  return timeline_.Lag(100us, timeline_.now() < delayed_until_ ? longest_delay_ : 2ms);
}

}  // namespace tessera::sim
