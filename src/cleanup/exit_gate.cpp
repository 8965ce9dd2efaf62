#include "cleanup/exit_gate.hpp"

#include <atomic>
#include <cstdlib>

#include <tenure/threads.hpp>

#include "os/event.hpp"

namespace tenure::internal::exit_gate {
namespace {

constexpr std::chrono::milliseconds longest_wait{500};

constinit std::atomic<bool> exiting{false};
constinit std::atomic<int> overrides{0};
constinit std::atomic<int> inside{0};
constinit os::Event changed;
__thread int own_entries __attribute__((tls_model("initial-exec")));  // a task may itself call exit()

}  // namespace

void close() {
  if (exiting.exchange(true)) return;
  const os::Deadline deadline = os::Clock::now() + longest_wait;
  for (os::Event::Ticket ticket = changed.ticket(); inside.load() != own_entries; ticket = changed.ticket()) {
    if (!changed.wait(ticket, deadline)) return;
  }
}

void arm() { [[maybe_unused]] static const int armed = std::atexit(close); }

bool is_open() { return !exiting.load() || overrides.load() != 0; }

void enter() {
  for (;;) {
    ++own_entries;
    ++inside;
    if (is_open()) return;
    leave();
    const BlockingScope blocking;
    changed.wait_until(is_open);
  }
}

void leave() {
  --own_entries;
  --inside;
  if (exiting.load()) changed.notify();
}

Override::Override() {
  ++overrides;
  if (exiting.load()) changed.notify();
}

Override::~Override() { --overrides; }

void reset_after_fork() {
  inside.store(own_entries);
  overrides.store(0);
}

}  // namespace tenure::internal::exit_gate
