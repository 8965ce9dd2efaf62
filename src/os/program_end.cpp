#include "os/program_end.hpp"

#include <cstdlib>
#include <thread>

#include "os/own_thread.hpp"
#include "os/proc_file.hpp"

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

// A main thread that has ended stays as a zombie, and still counts among the threads.
bool program_has_ended() {
  constexpr std::size_t state = 0;
  constexpr std::size_t threads = 17;
  const OwnThread::Census own = OwnThread::census();
  const ProcFile process("/proc/self/stat");
  return process.field(state) == "Z" && process.number(threads) - 1 == own.threads &&
         OwnThread::census() == own;
}

void exit_when_program_ends() { exit_watcher.thread.ensure<&ExitWatcher::run>("tenure-exit", exit_watcher); }

}  // namespace tenure::os
