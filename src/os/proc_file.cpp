#include "os/proc_file.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>

// glibc's other name for clone. ThreadSanitizer takes the usual one for a fork.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __clone(int (*body)(void*), void* stack, int flags, void* argument, ...);

namespace tenure::os {

ProcFile::ProcFile(const char* path) {
  if (!read(path) && errno == EMFILE) read_with_own_descriptors(path);
}

// The calls are raw, since a sanitizer's versions take locks.
bool ProcFile::read(const char* path) {
  const long file = ::syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  descriptor_ = static_cast<std::size_t>(file);
  ::syscall(SYS_read, file, text_.data(), text_.size() - 1);
  ::syscall(SYS_close, file);
  return true;
}

// It may take a collection to free a descriptor. So the file is read by a thread that has an empty table of
// its own, and borrows all else from this one, which waits.
void ProcFile::read_with_own_descriptors(const char* path) {
  struct Job {
    ProcFile* file;
    const char* path;
  } job{this, path};
  const auto body = [](void* given) {
    ::syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE);
    return static_cast<Job*>(given)->file->read(static_cast<Job*>(given)->path) ? 0 : 1;
  };
  sigset_t all;
  sigset_t usual;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &usual);
  alignas(64) std::array<char, 16384> stack;
  __clone(body, stack.end(), CLONE_VM | CLONE_VFORK | CLONE_THREAD | CLONE_SIGHAND | CLONE_FS | CLONE_FILES,
          &job);
  descriptor_.reset();
  ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

const char* ProcFile::after(const char* label) const {
  const char* const found = std::strstr(text(), label);
  return found != nullptr ? found + std::strlen(label) : "";
}

std::string_view ProcFile::field(std::size_t index) const {
  std::string_view rest = text();
  if (const std::size_t name_end = rest.rfind(") "); name_end != std::string_view::npos)
    rest.remove_prefix(name_end + 2);
  for (; index != 0; --index) rest.remove_prefix(rest.find(' ') + 1);
  return rest.substr(0, rest.find(' '));
}

std::size_t ProcFile::number(std::size_t index) const {
  const std::string_view digits = field(index);
  std::size_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

}  // namespace tenure::os
