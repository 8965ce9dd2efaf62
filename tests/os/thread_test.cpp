// Threads, and the messages that they write.
#include "os/thread.hpp"

#include <csignal>
#include <string>
#include <thread>

#include <gtest/gtest.h>

#include "os/report.hpp"
#include "support/process.hpp"

namespace tenure::os {
namespace {

TEST(Thread, EachKnowsItsOwnStack) {
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  EXPECT_TRUE(current_stack().contains(frame));
  std::thread([&] { EXPECT_FALSE(current_stack().contains(frame)); }).join();
}

TEST(Thread, TenuresOwnAreNamedAndLeaveTheHostsSignalsAlone) {
  struct Observed {
    test::Gate named;
    sigset_t mask{};
  } observed;
  const auto body = [](void* argument) -> void* {
    ::pthread_sigmask(SIG_BLOCK, nullptr, &static_cast<Observed*>(argument)->mask);
    static_cast<Observed*>(argument)->named.wait();
    return nullptr;
  };
  const pthread_t thread = start_thread("helper", 0, body, &observed).value();
  EXPECT_STREQ(thread_name(thread).data(), "helper");
  observed.named.open();
  ::pthread_join(thread, nullptr);
  EXPECT_TRUE(::sigismember(&observed.mask, SIGINT));
  EXPECT_FALSE(::sigismember(&observed.mask, SIGSEGV));

  ::pthread_sigmask(SIG_BLOCK, nullptr, &observed.mask);
  EXPECT_FALSE(::sigismember(&observed.mask, SIGINT));
}

TEST(Report, WritesOneLineHoweverLongTheMessage) {
  const test::StderrReader errors;
  warn("%s", std::string(5000, 'x').c_str());
  warn("%d left", 3);
  EXPECT_TRUE(errors.wait_for_line().starts_with("tenure: xxx"));
  EXPECT_EQ(errors.wait_for_line(), "tenure: 3 left");
}

TEST(Report, EscapesTheControlCharactersInAProgramsText) {
  const test::StderrReader errors;
  warn("exception: %s", "\x1b[2Jtwo\nlines");
  EXPECT_EQ(errors.wait_for_line(), "tenure: exception: \\x1b[2Jtwo\\x0alines");
}

}  // namespace
}  // namespace tenure::os
