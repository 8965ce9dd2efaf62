#include "os/event.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

namespace tenure::os {

bool sleep_if_equal(const std::atomic<std::uint32_t>& word, std::uint32_t value, Deadline deadline) {
  const std::chrono::nanoseconds since_boot = deadline.time_since_epoch();
  const timespec time{.tv_sec = since_boot.count() / std::nano::den,
                      .tv_nsec = since_boot.count() % std::nano::den};
  const int saved_errno = errno;  // waits happen in the middle of the host's code
  const bool timed_out =
      ::syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, value, deadline == no_deadline ? nullptr : &time,
                nullptr, FUTEX_BITSET_MATCH_ANY) != 0 &&
      errno == ETIMEDOUT;
  errno = saved_errno;
  return !timed_out;
}

void wake_sleepers(const std::atomic<std::uint32_t>& word, int most) {
  ::syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, most);
}

bool Event::wait(Ticket ticket, Deadline deadline) {
  bool is_in_time = true;
  sleepers_.fetch_add(1);
  while (this->ticket() == ticket && is_in_time)
    is_in_time = sleep_if_equal(count_, static_cast<std::uint32_t>(ticket), deadline);
  sleepers_.fetch_sub(1);
  return is_in_time;
}

void Event::notify() {
  count_.fetch_add(1);
  if (sleepers_.load() != 0) wake_sleepers(count_, INT_MAX);
}

}  // namespace tenure::os
