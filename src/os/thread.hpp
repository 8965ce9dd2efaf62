#pragma once

#include <pthread.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace tenure::os {

// Those that a thread brings on itself. The others can arrive at any instruction.
inline constexpr std::array fault_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};

struct StackBounds {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;

  [[nodiscard]] bool contains(std::uintptr_t address) const { return low <= address && address < high; }
};

StackBounds current_stack();

// The main thread's stack outgrows its bounds if the program raises RLIMIT_STACK. If `frame`, the caller's,
// is in such a part of `known`, the bounds that take it in. Safe in a signal handler.
std::optional<StackBounds> grown_stack(StackBounds known, std::uintptr_t frame);

// As ps, top and gdb show it.
int current_thread_id();

std::array<char, 16> thread_name(pthread_t thread);

// For a thread that does not recurse. The room is for the program's thread_local data, which shares the
// mapping.
inline constexpr std::size_t small_stack_size = std::size_t{1} << 20;

// For OwnThread. The thread has the process's CPUs, and asynchronous signals blocked so that the host's go to
// the host's threads. A `stack_size` of zero means the default. Empty, with one warning for a run of
// refusals, if the system refuses.
std::optional<pthread_t> start_thread(const char* name, std::size_t stack_size, void* (*body)(void*),
                                      void* argument);

}  // namespace tenure::os
