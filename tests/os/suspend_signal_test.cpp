// The suspend signal, and what can be seen of another thread without it.
#include "os/suspend_signal.hpp"

#include <poll.h>

#include <atomic>
#include <csignal>
#include <optional>
#include <thread>

#include <gtest/gtest.h>

#include "os/race_detector.hpp"
#include "support/process.hpp"

namespace tenure::os {
namespace {

std::atomic<int> arrivals = 0;
std::atomic<bool> arrived_at_call = false;

void note_arrival(Interruption& where) {
  arrived_at_call = where.is_at_system_call();
  ++arrivals;
}

class Signalling : public testing::Test {
 protected:
  void SetUp() override {
    if (test::under_emulation()) GTEST_SKIP() << "/proc shows the emulator's calls";
    arrivals = 0;
  }
  void TearDown() override { signal.release(); }

  template <class Work>
  std::jthread start(Work work) {
    std::atomic<bool> has_started = false;
    std::jthread thread([this, work, &has_started](const std::stop_token& stop) {
      addressee.emplace();
      has_started = true;
      work(stop);
    });
    while (!has_started) std::this_thread::yield();
    return thread;
  }

  void interrupt_in(long number) {
    Sighting sighting;
    while ((sighting = addressee->probe.look()).call.number != number) std::this_thread::yield();
    EXPECT_EQ(sighting.activity, Sighting::Activity::in_call);
    addressee->interrupt(signal, sighting.call, addressee->probe.cpu_time());
  }

  static void await_arrival() {
    while (arrivals == 0) std::this_thread::yield();
  }

  SuspendSignal signal{note_arrival};
  std::optional<Addressee> addressee;
};

TEST_F(Signalling, ACallThatTheSignalCutsStillGivesItsResult) {
  const test::Pipe pipe;
  const std::jthread waiter = start([&](const std::stop_token& /*stop*/) {
    pollfd watched{.fd = pipe.read_end(), .events = POLLIN, .revents = 0};
    EXPECT_EQ(::ppoll(&watched, 1, nullptr, nullptr), 1);
  });
  interrupt_in(SYS_ppoll);
  await_arrival();
  EXPECT_TRUE(arrived_at_call);
  pipe.write("x");
}

TEST_F(Signalling, TheTimerReachesAThreadThatComputes) {
  if (has_race_detector()) GTEST_SKIP() << "it might be inside the detector";
  const std::jthread computer = start([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
    }
  });
  EXPECT_EQ(addressee->probe.look().activity, Sighting::Activity::running);
  ASSERT_TRUE(addressee->set_timer(signal));
  await_arrival();
  addressee->cancel_timer();
  EXPECT_FALSE(arrived_at_call);
}

TEST_F(Signalling, NothingIsSentToAThreadThatBlocksTheSignal) {
  const test::Pipe pipe;
  const std::jthread waiter = start([&](const std::stop_token& /*stop*/) {
    sigset_t signals;
    ::sigfillset(&signals);
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    pollfd watched{.fd = pipe.read_end(), .events = POLLIN, .revents = 0};
    ::ppoll(&watched, 1, nullptr, nullptr);
    ::sigpending(&signals);
    EXPECT_FALSE(::sigismember(&signals, SIGURG));
  });
  interrupt_in(SYS_ppoll);
  EXPECT_FALSE(addressee->set_timer(signal));
  pipe.write("x");
}

}  // namespace
}  // namespace tenure::os
