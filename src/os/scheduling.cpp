#include "os/scheduling.hpp"

#include <sys/resource.h>
#include <unistd.h>

namespace tenure::os {
namespace {

[[maybe_unused]] const Scheduling& read_as_the_library_loads = Scheduling::of_process();

}  // namespace

// The main thread speaks for the process. Another that loads the library can only add CPUs.
Scheduling::Scheduling()
    : policy_(::sched_getscheduler(::getpid())),
      niceness_(::getpriority(PRIO_PROCESS, static_cast<id_t>(::getpid()))) {
  ::sched_getparam(::getpid(), &priority_);
  ::sched_getaffinity(::getpid(), sizeof cpus_, cpus_.data());
  CpuMask loaders{};
  ::sched_getaffinity(0, sizeof loaders, loaders.data());
  CPU_OR_S(sizeof cpus_, cpus_.data(), cpus_.data(), loaders.data());
}

const Scheduling& Scheduling::of_process() {
  static const Scheduling scheduling;
  return scheduling;
}

std::size_t Scheduling::cpu_count() const {
  return static_cast<std::size_t>(CPU_COUNT_S(sizeof cpus_, cpus_.data()));
}

void Scheduling::give_cpus_to(pthread_attr_t& attributes) const {
  ::pthread_attr_setaffinity_np(&attributes, sizeof cpus_, cpus_.data());
}

void Scheduling::give_priority_to_this_thread() const {
  if ((policy_ & SCHED_RESET_ON_FORK) != 0) return;  // the process wants its priority to go no further
  ::pthread_setschedparam(::pthread_self(), policy_, &priority_);
  ::setpriority(PRIO_PROCESS, 0, niceness_);
}

}  // namespace tenure::os
