// Ways to wait that a signal handler or a trace hook may use: none takes a lock or calls malloc.
#pragma once

#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <chrono>
#include <cstring>

namespace tenure::test {

// Unlike std::counting_semaphore, it goes straight to the kernel and stays there.
class Semaphore {
 public:
  Semaphore() { ::sem_init(&semaphore_, 0, 0); }
  ~Semaphore() { ::sem_destroy(&semaphore_); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;

  void post() { ::sem_post(&semaphore_); }
  void wait() {
    while (::sem_wait(&semaphore_) != 0) continue;
  }

 private:
  sem_t semaphore_{};
};

// For a state of which nothing gives notice. False only if it never comes.
template <class Condition>
bool eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    ::sched_yield();
  }
  return true;
}

inline bool is_asleep(pid_t thread) {
  std::array<char, 64> path{"/proc/self/task/"};
  char* const end = std::to_chars(&path[std::strlen(path.data())], &path[40], thread).ptr;
  std::memcpy(end, "/stat", sizeof "/stat");

  std::array<char, 64> status{};
  const int file = ::open(path.data(), O_RDONLY | O_CLOEXEC);
  const bool was_read = ::read(file, status.data(), status.size() - 3) > 0;
  ::close(file);
  const char* const name_end = was_read ? std::strrchr(status.data(), ')') : nullptr;
  return name_end != nullptr && (name_end[2] == 'S' || name_end[2] == 'D');
}

}  // namespace tenure::test
