// How Tenure's threads are scheduled: as the process was when the library loaded.
//
// Linux keeps CPU affinity, policy and niceness for each thread, and a new one inherits its creator's. Ours
// are created by whichever thread happens to collect. What `taskset`, `chrt` and `nice` set is in place
// before the library loads, and what the program does to single threads, main included, comes after.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <array>
#include <cstddef>

namespace tenure::os {

class Scheduling {
 public:
  static const Scheduling& of_process();

  [[nodiscard]] std::size_t cpu_count() const;

  // Before the thread starts, or it might wait for its creator's one CPU.
  void give_cpus_to(pthread_attr_t& attributes) const;

  // Without privilege the system refuses to raise a priority, and the thread keeps what it inherited.
  void give_priority_to_this_thread() const;

 private:
  Scheduling();

  using CpuMask = std::array<cpu_set_t, 8>;  // room for the kernel's most, 8192 CPUs

  CpuMask cpus_{};
  int policy_;
  sched_param priority_{};
  int niceness_;
};

}  // namespace tenure::os
