// Waiting for other threads, and looking at the process from the outside.
#pragma once

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>

#include <gtest/gtest.h>

namespace tenure::test {

#if defined(__SANITIZE_ADDRESS__)
inline constexpr bool under_address_sanitizer = true;
#elif defined(__has_feature)
inline constexpr bool under_address_sanitizer = __has_feature(address_sanitizer);
#else
inline constexpr bool under_address_sanitizer = false;
#endif

#if defined(__SANITIZE_THREAD__)
inline constexpr bool under_thread_sanitizer = true;
#elif defined(__has_feature)
inline constexpr bool under_thread_sanitizer = __has_feature(thread_sanitizer);
#else
inline constexpr bool under_thread_sanitizer = false;
#endif

#ifdef __clang__
inline constexpr bool under_gccs_address_sanitizer = false;
#else
inline constexpr bool under_gccs_address_sanitizer = under_address_sanitizer;
#endif

inline constexpr bool under_a_sanitizer = under_address_sanitizer || under_thread_sanitizer;

// Whether the tests were cross-compiled, and run under qemu-user.
bool under_emulation();

// Opens once, and stays open.
class Gate {
 public:
  void open() {
    const std::lock_guard lock(mutex_);
    is_open_ = true;
    opened_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    opened_.wait(lock, [this] { return is_open_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  bool is_open_ = false;
};

class Pipe {
 public:
  Pipe() {
    if (::pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  }
  ~Pipe() {
    for (const int end : ends_) ::close(end);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;

  int read_end() const { return ends_[0]; }
  int write_end() const { return ends_[1]; }

  void write(std::string_view text) const {
    EXPECT_EQ(::write(write_end(), text.data(), text.size()), std::ssize(text));
  }

 private:
  std::array<int, 2> ends_{};
};

// Takes the place of standard error for its lifetime.
class StderrReader {
 public:
  StderrReader() { ::dup2(pipe_.write_end(), STDERR_FILENO); }
  ~StderrReader() {
    ::dup2(original_, STDERR_FILENO);
    ::close(original_);
  }

  std::string wait_for_line() const {
    std::string line;
    for (char next = 0; ::read(pipe_.read_end(), &next, 1) == 1 && next != '\n';) line += next;
    return line;
  }

 private:
  Pipe pipe_;
  int original_ = ::dup(STDERR_FILENO);
};

// Ends a child process, whose failed expectations would otherwise go unreported.
[[noreturn]] inline void exit_with_test_result() {
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int index = 0; index < result.total_part_count(); ++index) {
    const testing::TestPartResult& part = result.GetTestPartResult(index);
    std::fprintf(stderr, "line %d: %s\n", part.line_number(), part.message());
  }
  std::_Exit(result.Failed() ? EXIT_FAILURE : EXIT_SUCCESS);
}

// For a byte of the heap that -XX:StressInterval has poisoned.
inline void expect_poisoned(const volatile unsigned char* byte) {
  if (under_address_sanitizer) {
    EXPECT_DEATH(std::exit(*byte), "AddressSanitizer: use-after-poison");
  } else {
    EXPECT_EQ(*byte, 0xdb);
  }
}

struct Footprint {
  std::size_t mapped = 0;
  std::size_t resident = 0;
};

inline Footprint footprint() {
  Footprint pages;
  std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident;
  const auto page_size = static_cast<std::size_t>(::getpagesize());
  return {pages.mapped * page_size, pages.resident * page_size};
}

inline void expect_success_after_fork(const std::function<void()>& in_child) {
  if (under_thread_sanitizer || under_emulation())
    GTEST_SKIP() << "Neither the sanitizer nor the emulator allows threads in the child";
  if (under_gccs_address_sanitizer) GTEST_SKIP() << "Another thread may leave the child its malloc locked";
  const pid_t child = ::fork();
  ASSERT_NE(child, -1);
  if (child == 0) {
    ::alarm(60);  // a deadlocked child must not outlive the test
    in_child();
    exit_with_test_result();
  }
  int status = 0;
  ASSERT_EQ(::waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

}  // namespace tenure::test

// For statements that change the process for good.
#define EXPECT_PASSES_IN_CHILD(...)              \
  EXPECT_EXIT(                                   \
      {                                          \
        __VA_ARGS__;                             \
        ::tenure::test::exit_with_test_result(); \
      },                                         \
      testing::ExitedWithCode(EXIT_SUCCESS), "")
