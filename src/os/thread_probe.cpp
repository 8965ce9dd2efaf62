#include "os/thread_probe.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// glibc's other name for clone. ThreadSanitizer takes the usual one for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __clone(int (*body)(void*), void* stack, int flags, void* argument, ...);

namespace tenure::os {
namespace {

// One of a thread's files in /proc. The calls are raw, since a sanitizer's versions take locks.
class TaskFile {
 public:
  TaskFile(int thread_id, const char* name) {
    std::snprintf(path_.data(), path_.size(), "/proc/self/task/%d/%s", thread_id, name);
    if (!read() && errno == EMFILE) read_with_own_descriptors();
  }

  // Empty if it could not be read.
  [[nodiscard]] const char* text() const { return text_.data(); }

  [[nodiscard]] const char* after(const char* label) const {
    const char* const found = std::strstr(text(), label);
    return found != nullptr ? found + std::strlen(label) : "";
  }

 private:
  bool read() {
    const long file = ::syscall(SYS_openat, AT_FDCWD, path_.data(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    ::syscall(SYS_read, file, text_.data(), text_.size() - 1);
    ::syscall(SYS_close, file);
    return true;
  }

  // It may take a collection to free a descriptor. So a thread reads the file that has an empty table of its
  // own, and borrows all else from this one, which waits.
  void read_with_own_descriptors() {
    const auto body = [](void* self) {
      ::syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE);
      return static_cast<TaskFile*>(self)->read() ? 0 : 1;
    };
    sigset_t all;
    sigset_t usual;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &usual);
    alignas(64) std::array<char, 16384> stack;
    __clone(body, stack.end(), CLONE_VM | CLONE_VFORK | CLONE_THREAD | CLONE_SIGHAND | CLONE_FS | CLONE_FILES,
            this);
    ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  }

  std::array<char, 48> path_{};
  std::array<char, 4096> text_{};
};

// "number arguments... sp pc", or "-1 sp pc" outside a call, or "running".
Sighting parse_system_call(const char* text) {
  if (text[0] == 'r') return {Sighting::Activity::running, {}};
  if (text[0] == '-') return {Sighting::Activity::stalled, {}};
  char* rest = nullptr;
  SystemCall call{.number = std::strtol(text, &rest, 10)};
  for (std::uintptr_t& argument : call.arguments) argument = std::strtoul(rest, &rest, 16);
  call.stack_pointer = std::strtoul(rest, &rest, 16);
  call.program_counter = std::strtoul(rest, &rest, 16);
  return {Sighting::Activity::in_call, call};
}

// Valgrind and emulators make calls of their own, on stacks of their own, while the program is anywhere.
bool proc_shows_the_program() {
  const TaskFile file(::gettid(), "syscall");
  const std::uintptr_t stack_pointer = parse_system_call(file.text()).call.stack_pointer;
  constexpr std::uintptr_t own_frames = 64 << 10;
  return stack_pointer == 0 ||
         reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - stack_pointer < own_frames;
}

std::chrono::nanoseconds duration_of(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::chrono::nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  ::syscall(SYS_clock_gettime, clock, &time);
  return duration_of(time);
}

}  // namespace

Sighting ThreadProbe::look() const {
  static const bool can_see = proc_shows_the_program();
  if (!can_see) return {};
  if (const TaskFile file(id_, "syscall"); file.text()[0] != '\0') return parse_system_call(file.text());
  switch (TaskFile(id_, "status").after("\nState:\t")[0]) {
    case '\0':
      return {};
    case 'R':
      return {Sighting::Activity::running, {}};
    case 'S':
      return {Sighting::Activity::in_call, {}};
    default:
      return {Sighting::Activity::stalled, {}};
  }
}

std::uint64_t ThreadProbe::blocked_signals() const {
  return std::strtoull(TaskFile(id_, "status").after("\nSigBlk:\t"), nullptr, 16);
}

std::chrono::nanoseconds ThreadProbe::cpu_time() const { return read_clock(cpu_clock()); }

long ThreadProbe::count_ticks(clockid_t clock) {
  timespec tick{};
  ::clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return read_clock(clock) / duration_of(tick);
}

std::size_t copy_readable(std::uintptr_t from, std::span<std::uintptr_t> to) {
  const iovec local{to.data(), to.size_bytes()};
  const iovec remote{reinterpret_cast<void*>(from), to.size_bytes()};
  const long bytes = ::syscall(SYS_process_vm_readv, ::gettid(), &local, 1, &remote, 1, 0);
  return bytes > 0 ? static_cast<std::size_t>(bytes) / sizeof from : 0;
}

}  // namespace tenure::os
