#include "os/thread.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "os/report.hpp"
#include "os/scheduling.hpp"

namespace tenure::os {

StackBounds current_stack() {
  pthread_attr_t attributes;
  if (const int error = ::pthread_getattr_np(::pthread_self(), &attributes); error != 0) {
    fatal("cannot find this thread's stack: %s. For the main thread, libc has to open /proc/self/maps.",
          describe_error(error));
  }
  void* low = nullptr;
  std::size_t size = 0;
  ::pthread_attr_getstack(&attributes, &low, &size);
  ::pthread_attr_destroy(&attributes);

  // Under `ulimit -s unlimited` the reported stack reaches down to memory that malloc will grow into.
  constexpr std::size_t largest_stack = std::size_t{64} << 30;
  const std::uintptr_t high = reinterpret_cast<std::uintptr_t>(low) + size;
  return {.low = high - std::min(size, largest_stack), .high = high};
}

// Not down to the limit, within which other memory may lie by now. The kernel keeps a gap below the stack, so
// msync, which fails on a hole and otherwise does nothing here, tells a frame from such memory.
std::optional<StackBounds> grown_stack(StackBounds known, std::uintptr_t frame) {
  rlimit limit{};
  ::getrlimit(RLIMIT_STACK, &limit);
  if (::gettid() != ::getpid() || frame >= known.low || known.high - frame > limit.rlim_cur)
    return std::nullopt;
  const std::uintptr_t low = frame - frame % static_cast<std::uintptr_t>(::getpagesize());
  if (::msync(reinterpret_cast<void*>(low), known.high - low, MS_ASYNC) != 0) return std::nullopt;
  return StackBounds{.low = low, .high = known.high};
}

int current_thread_id() { return ::gettid(); }

std::array<char, 16> thread_name(pthread_t thread) {
  std::array<char, 16> name{};
  ::pthread_getname_np(thread, name.data(), name.size());
  return name;
}

std::optional<pthread_t> start_thread(const char* name, std::size_t stack_size, void* (*body)(void*),
                                      void* argument) {
  sigset_t blocked;
  ::sigfillset(&blocked);
  for (const int fault : fault_signals) ::sigdelset(&blocked, fault);

  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  if (stack_size != 0) ::pthread_attr_setstacksize(&attributes, stack_size);
  Scheduling::of_process().give_cpus_to(attributes);

  sigset_t own_mask;
  ::pthread_sigmask(SIG_SETMASK, &blocked, &own_mask);
  pthread_t thread{};
  int error = ::pthread_create(&thread, &attributes, body, argument);
  if (error == EINVAL && stack_size != 0) {
    // The program's thread_local data does not fit. glibc's default size always has room for it.
    ::pthread_attr_destroy(&attributes);
    ::pthread_attr_init(&attributes);
    Scheduling::of_process().give_cpus_to(attributes);
    error = ::pthread_create(&thread, &attributes, body, argument);
  }
  // The process has lost all its CPUs to a change of cpuset, or a sandbox forbids choosing any.
  if (error != 0 && error != EAGAIN) error = ::pthread_create(&thread, nullptr, body, argument);
  ::pthread_sigmask(SIG_SETMASK, &own_mask, nullptr);
  ::pthread_attr_destroy(&attributes);

  static std::atomic<bool> last_was_refused{false};
  if (!last_was_refused.exchange(error != 0) && error != 0)
    warn("cannot start the thread %s: %s. Its work waits, or is done by other threads.", name,
         describe_error(error));
  if (error != 0) return std::nullopt;
  ::pthread_setname_np(thread, name);
  return thread;
}

}  // namespace tenure::os
