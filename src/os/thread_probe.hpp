// What can be learned about another thread of this process without disturbing it. It all works in a pause.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <span>

#include "os/processor.hpp"

namespace tenure::os {

struct Sighting {
  enum class Activity : std::uint8_t {
    unknown,  // there is no /proc, or it shows an emulator
    running,  // or ready to, in the program or in the kernel
    in_call,  // asleep in a system call
    stalled,  // asleep for another reason, such as a page fault
  };

  Activity activity = Activity::unknown;
  SystemCall call;  // empty if the process may not know, as after dropping privileges
};

class ThreadProbe {
 public:
  explicit ThreadProbe(int thread_id) : id_(thread_id) {}

  [[nodiscard]] int id() const { return id_; }

  [[nodiscard]] Sighting look() const;

  // Bit n - 1 stands for signal n.
  [[nodiscard]] std::uint64_t blocked_signals() const;

  [[nodiscard]] clockid_t cpu_clock() const { return clock(2); }
  [[nodiscard]] std::chrono::nanoseconds cpu_time() const;

  // The kernel's ticks that found it running. Unlike its time, they leave out what a hypervisor has taken.
  [[nodiscard]] long ticks() const { return count_ticks(clock(0)); }
  [[nodiscard]] long ticks_in_program() const { return count_ticks(clock(1)); }

 private:
  // pthread_getcpuclockid gives only the third of a thread's clocks.
  [[nodiscard]] clockid_t clock(int which) const { return ~id_ * 8 + 4 + which; }
  static long count_ticks(clockid_t clock);

  int id_;
};

// Copies words until it meets one that cannot be read, and returns how many.
std::size_t copy_readable(std::uintptr_t from, std::span<std::uintptr_t> to);

}  // namespace tenure::os
