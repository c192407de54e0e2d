#include "worker/shell/crash_reporter.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace tessera::worker {
namespace {

constexpr std::array kFatalSignals = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
constexpr std::size_t kStackBytes = std::size_t{256} << 10;
constexpr int kReportingMs = 300;

Vitals* reported_vitals = nullptr;
pid_t game_thread = 0;
stack_t earlier_stack;
std::array<struct sigaction, NSIG> earlier_actions;

void OnFatalSignal(int signal, siginfo_t* info, void* /*context*/) {
  const bool is_fault = info->si_code > 0;
  const std::int64_t container = reported_vitals->running_container;
  if ((is_fault || info->si_pid == getpid()) && gettid() == game_thread &&
      container != kNoGameCode) {
    reported_vitals->crashed_container = container;
    poll(nullptr, 0, kReportingMs);
  }
  sigaction(signal, &earlier_actions[signal], nullptr);
  // A fault happens again on return, with its own particulars.
  if (!is_fault) raise(signal);
}

}  // namespace

CrashReporter::CrashReporter(Vitals& vitals) : stack_(kStackBytes) {
  reported_vitals = &vitals;
  game_thread = gettid();
  const stack_t stack{.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
  sigaltstack(&stack, &earlier_stack);
  struct sigaction action = {};
  action.sa_sigaction = OnFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : kFatalSignals) sigaction(signal, &action, &earlier_actions[signal]);
}

CrashReporter::~CrashReporter() {
  for (const int signal : kFatalSignals) sigaction(signal, &earlier_actions[signal], nullptr);
  sigaltstack(&earlier_stack, nullptr);
}

}  // namespace tessera::worker
