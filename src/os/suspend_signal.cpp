#include "os/suspend_signal.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <utility>

#include "os/race_detector.hpp"
#include "os/sanitizers.hpp"

namespace tenure::os {
namespace {

std::atomic<void (*)(Interruption&)> callback;
// NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array's members may be instrumented
struct sigaction host_actions[NSIG];  // its address also marks the signals that we send

__thread SystemCall aimed_at __attribute__((tls_model("initial-exec")));

// As the kernel would have, but for SA_ONSTACK and SA_RESTART, which are settled by now.
TENURE_UNINSTRUMENTED void call_host(int signal, siginfo_t* info, void* context) {
  // A host that replaced our handler may chain back to it. The mark against that is on the delivery, whose
  // uc_link the kernel clears and never reads: a mark on the thread would outlast a handler that longjmps.
  auto* const delivery = static_cast<ucontext_t*>(context);
  if (delivery == nullptr || delivery->uc_link == delivery) return;
  delivery->uc_link = delivery;

  const struct sigaction host = host_actions[signal];
  if (host.sa_handler == SIG_DFL || host.sa_handler == SIG_IGN) return;
  if ((static_cast<unsigned>(host.sa_flags) & SA_RESETHAND) != 0) host_actions[signal].sa_handler = SIG_DFL;

  sigset_t hosts_mask;
  ::sigorset(&hosts_mask, &delivery->uc_sigmask, &host.sa_mask);
  if ((host.sa_flags & SA_NODEFER) == 0) ::sigaddset(&hosts_mask, signal);
  sigset_t own_mask;
  ::pthread_sigmask(SIG_SETMASK, &hosts_mask, &own_mask);
  (host.sa_flags & SA_SIGINFO) != 0 ? host.sa_sigaction(signal, info, context) : host.sa_handler(signal);
  ::pthread_sigmask(SIG_SETMASK, &own_mask, nullptr);
}

TENURE_UNINSTRUMENTED bool is_ours(const siginfo_t& info) {
  if (info.si_code == SI_USER) return info.si_pid == 0;  // RLIMIT_SIGPENDING has left it without its value
  return (info.si_code == SI_QUEUE || info.si_code == SI_TIMER) && info.si_value.sival_ptr == &host_actions;
}

void stop_here(int signal, ucontext_t& context, bool is_from_timer) {
  const int saved_errno = errno;
  note_acquire(&aimed_at);
  const SystemCall call = aimed_at;
  Interruption where(signal, context, is_from_timer ? nullptr : &call);
  callback.load()(where);
  where.finish_call();
  errno = saved_errno;
}

TENURE_UNINSTRUMENTED void handle(int signal, siginfo_t* info, void* context) {
  if (info == nullptr || !is_ours(*info)) return call_host(signal, info, context);
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const bool is_from_timer = info->si_code == SI_TIMER;
  const std::uintptr_t place = program_counter_of(interrupted.uc_mcontext);
  // The thread may have gone on to another call since the signal was aimed.
  const bool was_waiting = !is_from_timer && (aimed_at.program_counter - place <= system_call_size ||
                                              is_at_system_call(interrupted.uc_mcontext));
  if (!may_have_interrupted_detector(place, was_waiting)) stop_here(signal, interrupted, is_from_timer);
}

// Returns the mask as it was.
sigset_t change_mask(int how, int signal) {
  sigset_t signals;
  ::sigemptyset(&signals);
  if (signal != 0) ::sigaddset(&signals, signal);
  sigset_t before;
  ::pthread_sigmask(how, &signals, &before);
  return before;
}

}  // namespace

void SuspendSignal::claim() {
  if (is_claimed_) return;
  is_claimed_ = true;
  survey_handlers();
  struct sigaction current{};
  undeferred_sigaction(number(), nullptr, &current);
  if (current.sa_sigaction == handle) return buried_.reset();

  callback.store(callback_);
  host_actions[number()] = current;
  struct sigaction action{};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;  // Go's own stacks are too small for a handler
  ::sigfillset(&action.sa_mask);
  undeferred_sigaction(number(), &action, nullptr);
}

void SuspendSignal::restore_hosts_action() {
  struct sigaction& hosts = host_actions[number()];
  // One of ours may still be on its way, and must not end the process.
  const bool must_stay = hosts.sa_handler == SIG_DFL && number() != SIGURG && number() != SIGWINCH;
  struct sigaction current{};
  undeferred_sigaction(number(), nullptr, &current);
  if (must_stay || current.sa_sigaction != handle) {
    buried_ = buried_.value_or(hosts);
    return;
  }
  undeferred_sigaction(number(), &hosts, nullptr);
  if (buried_) hosts = *buried_;
}

void SuspendSignal::release() {
  if (std::exchange(is_claimed_, false)) restore_hosts_action();
  if (mask_before_shield_) ::pthread_sigmask(SIG_SETMASK, &*mask_before_shield_, nullptr);
  mask_before_shield_.reset();
}

void SuspendSignal::accept() const { change_mask(SIG_UNBLOCK, number()); }

void SuspendSignal::shield() {
  if (!mask_before_shield_) mask_before_shield_ = change_mask(SIG_BLOCK, number());
}

Addressee::Addressee() : aimed_at_(aimed_at) {}

bool Addressee::blocks(const SuspendSignal& signal) const {
  return signal.number() == 0 || (probe.blocked_signals() >> (signal.number() - 1) & 1) != 0;
}

void Addressee::interrupt(SuspendSignal& signal, const SystemCall& call, std::chrono::nanoseconds cpu_time) {
  if (call.number == SYS_rt_sigtimedwait || blocks(signal)) return;
  signal.claim();
  if (probe.cpu_time() != cpu_time) return;
  aimed_at_ = call;
  note_release(&aimed_at_);
  ::pthread_sigqueue(handle, signal.number(), sigval{.sival_ptr = &host_actions});
}

// The calls are raw, since a sanitizer's versions take locks.
bool Addressee::set_timer(SuspendSignal& signal) {
  if (has_race_detector() || blocks(signal)) {
    cancel_timer();
    return false;
  }
  if (timer_) return true;
  sigevent event{};
  event.sigev_value.sival_ptr = &host_actions;
  event.sigev_signo = signal.number();
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = probe.id();
  int timer = 0;
  if (::syscall(SYS_timer_create, probe.cpu_clock(), &event, &timer) != 0) return false;
  timer_ = timer;
  signal.claim();
  constexpr itimerspec each_tick{.it_interval = {0, 1'000'000}, .it_value = {0, 1}};
  ::syscall(SYS_timer_settime, timer, 0, &each_tick, nullptr);
  return true;
}

void Addressee::cancel_timer() {
  if (timer_) ::syscall(SYS_timer_delete, *timer_);
  timer_.reset();
}

}  // namespace tenure::os
