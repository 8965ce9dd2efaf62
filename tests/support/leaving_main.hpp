#pragma once

#include <poll.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <functional>
#include <thread>

namespace tenure::test {

// The wait status of a child whose main thread calls `in_main` and then pthread_exit. One that has not ended
// after a minute is killed. A new thread forks, so that pthread_exit unwinds none of GoogleTest's frames.
inline int status_after_main_leaves(const std::function<void()>& in_main) {
  std::fflush(nullptr);
  pid_t child = 0;
  std::thread([&] {
    if (child = ::fork(); child != 0) return;
    in_main();
    ::pthread_exit(nullptr);
  }).join();
  pollfd ended{.fd = static_cast<int>(::syscall(SYS_pidfd_open, child, 0)), .events = POLLIN, .revents = 0};
  if (::poll(&ended, 1, 60'000) != 1) ::kill(child, SIGKILL);
  ::close(ended.fd);
  int status = -1;
  ::waitpid(child, &status, 0);
  return status;
}

}  // namespace tenure::test
