#include "common/process/signals.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>
#include <thread>
#include <utility>

namespace tessera {
namespace {

// Asio installs its handler without SA_RESTART, which would fail a game's blocking calls.
void RestartInterruptedCalls(int signal) {
  struct sigaction action = {};
  sigaction(signal, nullptr, &action);
  action.sa_flags |= SA_RESTART;
  sigaction(signal, &action, nullptr);
}

bool IsIgnored(int signal) {
  struct sigaction action = {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

struct SignalWatcher::Impl {
  void Watch(int signal) {
    signals.add(signal);
    RestartInterruptedCalls(signal);
  }

  void Wait() {
    signals.async_wait([this](const boost::system::error_code& error, int signal) {
      if (error) return;
      on_signal(signal);
      Wait();
    });
  }

  std::function<void(int)> on_signal;
  boost::asio::io_context io{1};
  boost::asio::signal_set signals{io};
  std::thread thread;
};

SignalWatcher::SignalWatcher(std::function<void(int)> on_signal, Hangups hangups)
    : impl_(std::make_unique<Impl>()) {
  impl_->Watch(SIGINT);
  impl_->Watch(SIGTERM);
  if (hangups == Hangups::kWatch && !IsIgnored(SIGHUP)) impl_->Watch(SIGHUP);
  impl_->on_signal = std::move(on_signal);
  impl_->Wait();
  impl_->thread = std::thread([this] { impl_->io.run(); });
}

SignalWatcher::~SignalWatcher() {
  impl_->io.stop();
  impl_->thread.join();
}

}  // namespace tessera
