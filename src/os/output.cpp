#include "os/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <initializer_list>

namespace tenure::os {
namespace {

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int signal : signals) ::sigaddset(&set, signal);
  return set;
}

// The kernel sends these signals to the thread that wrote, so they are held back and taken there.
class WriteSignalsWithheld {
 public:
  WriteSignalsWithheld() {
    const sigset_t signals = set_of({SIGPIPE, SIGXFSZ});
    ::pthread_sigmask(SIG_BLOCK, &signals, &hosts_mask_);
    ::sigpending(&hosts_pending_);
  }
  ~WriteSignalsWithheld() { ::pthread_sigmask(SIG_SETMASK, &hosts_mask_, nullptr); }
  WriteSignalsWithheld(const WriteSignalsWithheld&) = delete;
  WriteSignalsWithheld& operator=(const WriteSignalsWithheld&) = delete;

  // A signal that was pending already is the host's, and ours has merged with it.
  void take(int signal) const {
    if (::sigismember(&hosts_pending_, signal) == 1) return;
    const sigset_t raised = set_of({signal});
    const timespec at_once{};
    const int error = errno;
    ::sigtimedwait(&raised, nullptr, &at_once);
    errno = error;
  }

 private:
  sigset_t hosts_mask_{};
  sigset_t hosts_pending_{};
};

}  // namespace

std::size_t write_all(int descriptor, std::span<const std::byte> bytes) noexcept {
  const WriteSignalsWithheld signals;
  std::size_t count = 0;
  while (count < bytes.size()) {
    const ssize_t written = ::write(descriptor, &bytes[count], bytes.size() - count);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0 && errno == EPIPE) signals.take(SIGPIPE);
    if (written < 0 && errno == EFBIG) signals.take(SIGXFSZ);
    if (written <= 0) break;
    count += static_cast<std::size_t>(written);
  }
  return count;
}

}  // namespace tenure::os
