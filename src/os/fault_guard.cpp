#include "os/fault_guard.hpp"

#include <pthread.h>

#include <array>
#include <atomic>

#include "os/event.hpp"
#include "os/race_detector.hpp"

namespace tenure::os {
namespace {

// The second is for a wild pointer on some processors.
constexpr std::array guarded_signals{SIGSEGV, SIGBUS};

constinit std::array<struct sigaction, guarded_signals.size()> hosts_fault_actions{};
constinit std::atomic<bool> is_guarding{false};
constinit Event guard_ended;
__thread FaultGuard* own_guard __attribute__((tls_model("initial-exec")));

// But not over one that the host has installed meanwhile.
void restore_hosts_fault_actions(void (*own_handler)(int, siginfo_t*, void*)) {
  for (std::size_t index = 0; index < guarded_signals.size(); ++index) {
    struct sigaction current{};
    undeferred_sigaction(guarded_signals[index], nullptr, &current);
    if (current.sa_sigaction == own_handler)
      undeferred_sigaction(guarded_signals[index], &hosts_fault_actions[index], nullptr);
  }
}

}  // namespace

FaultGuard::FaultGuard() {
  own_guard = this;
  is_guarding.store(true);
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigset_t faults;
  ::sigemptyset(&faults);
  for (std::size_t index = 0; index < guarded_signals.size(); ++index) {
    undeferred_sigaction(guarded_signals[index], &action, &hosts_fault_actions[index]);
    ::sigaddset(&faults, guarded_signals[index]);
  }
  ::pthread_sigmask(SIG_UNBLOCK, &faults, &usual_mask_);
}

FaultGuard::~FaultGuard() {
  ::pthread_sigmask(SIG_SETMASK, &usual_mask_, nullptr);
  restore_hosts_fault_actions(on_fault);
  own_guard = nullptr;
  is_guarding.store(false);
  guard_ended.notify();
}

void FaultGuard::on_fault(int signal, siginfo_t* info, void* /*context*/) {
  const bool was_sent = info->si_code <= 0;
  if (own_guard != nullptr && own_guard->is_attempting_ && !was_sent) own_guard->give_up();
  if (own_guard == nullptr && is_guarding.load()) {
    guard_ended.wait_until([] { return !is_guarding.load(); });
  } else {
    restore_hosts_fault_actions(on_fault);  // a second copy of the library may have put this handler back
  }
  if (was_sent) ::pthread_kill(::pthread_self(), signal);  // a real fault comes again by itself
}

}  // namespace tenure::os
