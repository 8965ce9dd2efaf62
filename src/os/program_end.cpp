#include "os/program_end.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "os/own_thread.hpp"

namespace tenure::os {
namespace {

constexpr std::chrono::milliseconds look_interval{250};

struct ExitWatcher {
  void run() {
    while (OwnThread::census().threads > 1 || !thread.retire()) {
      if (program_has_ended()) std::exit(EXIT_SUCCESS);
      std::this_thread::sleep_for(look_interval);
    }
  }

  OwnThread thread;
};

constinit ExitWatcher exit_watcher;

[[maybe_unused]] const int watcher_follows_fork =
    ::pthread_atfork(nullptr, nullptr, [] { exit_watcher.thread.forget_after_fork(); });

}  // namespace

// A main thread that has ended stays as a zombie, and still counts among the threads. Nothing here allocates:
// cleanup is often slow just when memory is short.
bool program_has_ended() {
  const OwnThread::Census own = OwnThread::census();
  std::array<char, 1024> text{};
  const int file = ::open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const ssize_t length = ::read(file, text.data(), text.size() - 1);
  ::close(file);

  // After the name, which may hold any character, come the state and 16 numbers, and then the count.
  std::string_view fields(text.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
  fields.remove_prefix(fields.rfind(')') + 1);
  if (!fields.starts_with(" Z")) return false;
  for (int skipped = 0; skipped < 18; ++skipped) fields.remove_prefix(fields.find(' ') + 1);
  std::size_t threads = 0;
  std::from_chars(fields.data(), fields.data() + fields.size(), threads);
  return threads == own.threads + std::size_t{1} && OwnThread::census() == own;
}

void exit_when_program_ends() { exit_watcher.thread.ensure<&ExitWatcher::run>("tenure-exit", exit_watcher); }

}  // namespace tenure::os
