// Stopping threads works in a process that is short of what it uses, and leaves the host's state alone.
#include <poll.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

#include "threads/bystander.hpp"

namespace tenure::test {
namespace {

class HostState : public BystanderTest {
 protected:
  // `restrict_process` takes effect once the thread is blocked, and before any collection has looked at it.
  static void collect_beside_a_sleeper_after(void (*restrict_process)()) {
    const Pipe pipe;
    const Bystander sleeper([&](Bystander& self) {
      pollfd readable{.fd = pipe.read_end(), .events = POLLIN, .revents = 0};
      self.announce_blocking();
      EXPECT_EQ(::poll(&readable, 1, -1), 1);
    });
    restrict_process();
    collect_and_reuse();
    EXPECT_TRUE(sleeper.has_its_objects());
    pipe.write("x");
  }

  static void queue_no_signals() {
    const rlimit none{0, 0};
    ASSERT_EQ(::setrlimit(RLIMIT_SIGPENDING, &none), 0);
  }

  static void exhaust_descriptors() {
    const rlimit few{64, 64};
    ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &few), 0);
    while (::dup(STDERR_FILENO) >= 0) continue;
    ASSERT_EQ(errno, EMFILE);
  }

  // Such a process's files in /proc belong to root, so root has to become someone else to be refused them.
  static void stop_being_dumpable() {
    constexpr uid_t nobody = 65534;
    if (::geteuid() == 0 && ::setuid(nobody) != 0) {
      ASSERT_NE(errno, EAGAIN);  // otherwise a container has no other user
    }
    ASSERT_EQ(::prctl(PR_SET_DUMPABLE, 0), 0);
  }
};

TEST_F(HostState, NoSignalCanBeQueuedForABlockedThread) {
  EXPECT_PASSES_IN_CHILD(collect_beside_a_sleeper_after(queue_no_signals));
}

// The kernel then refuses to make a timer, too.
TEST_F(HostState, NoSignalCanBeQueuedForAComputingThread) {
  EXPECT_PASSES_IN_CHILD(queue_no_signals(); collect_beside(&Bystander::spin));
}

TEST_F(HostState, DescriptorsAreExhausted) {
  EXPECT_PASSES_IN_CHILD(collect_beside_a_sleeper_after(exhaust_descriptors);
                         collect_beside(&Bystander::spin));
}

// The change comes first, since the C library interrupts every thread to change its user.
TEST_F(HostState, TheProcessIsNotDumpable) {
  EXPECT_PASSES_IN_CHILD(stop_being_dumpable(); collect_beside_a_sleeper_after([] {});
                         collect_beside(&Bystander::spin));
}

Counter urgent_signals = 0;

void count_urgent_signal(int /*signal*/) { ++urgent_signals; }

void install_host_handler() {
  struct sigaction action{};
  action.sa_handler = count_urgent_signal;
  action.sa_flags = SA_ONSTACK;
  ASSERT_EQ(::sigaction(SIGURG, &action, nullptr), 0);
}

struct sigaction urgent_action() {
  struct sigaction action{};
  ::sigaction(SIGURG, nullptr, &action);
  return action;
}

TEST_F(HostState, BlockedThreadsLeaveTheHostsActionInPlace) {
  EXPECT_PASSES_IN_CHILD({
    install_host_handler();
    collect_beside(&Bystander::block);
    EXPECT_EQ(urgent_action().sa_handler, count_urgent_signal);
    EXPECT_EQ(urgent_signals, 0);
  });
}

void expect_only_the_hosts_signals() {
  install_host_handler();
  Bystander computing(&Bystander::spin);
  collect_and_reuse();
  EXPECT_EQ(urgent_signals, 0);
  EXPECT_EQ(urgent_action().sa_flags & (SA_ONSTACK | SA_RESTART), SA_ONSTACK);
  ::pthread_kill(computing.handle(), SIGURG);
  EXPECT_TRUE(eventually([] { return urgent_signals == 1; }));
}

TEST_F(HostState, TheHostsHandlerKeepsItsFlagsAndGetsOnlyItsOwnSignals) {
  EXPECT_PASSES_IN_CHILD(expect_only_the_hosts_signals());
}

// The thread inherits its mask, so that it has it before it attaches.
void expect_mask_to_stay(int masked, void (Bystander::*stand)()) {
  const auto expect_only_that_masked = [masked] {
    sigset_t mask;
    ::pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    for (int signal = 1; signal < 32; ++signal)
      EXPECT_EQ(::sigismember(&mask, signal) == 1, signal == masked);
  };
  on_another_thread([&] {
    sigset_t mask;
    ::sigemptyset(&mask);
    ::sigaddset(&mask, masked);
    ::pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    const Bystander bystander([&](Bystander& self) {
      (self.*stand)();
      make<Node>();
      expect_only_that_masked();
    });
    collect_and_reuse();
    expect_only_that_masked();
  });
}

TEST_F(HostState, SignalMasksStay) {
  for (const int masked : {SIGURG, SIGUSR1}) {
    expect_mask_to_stay(masked, &Bystander::block);
    expect_mask_to_stay(masked, &Bystander::spin);
  }
}

TEST_F(HostState, ErrnoStays) {
  const Bystander blocked(&Bystander::block);
  const Bystander computing([](Bystander& self) {
    errno = EDOM;
    self.spin();
    EXPECT_EQ(errno, EDOM);
  });
  const Bystander storing([](Bystander& self) {
    const Root node = make<Node>();
    errno = EILSEQ;
    for (self.announce(); !self.is_released;) node->next = node;
    EXPECT_EQ(errno, EILSEQ);
  });
  errno = ERANGE;
  collect_and_reuse();
  EXPECT_EQ(errno, ERANGE);
}

// The other threads are gone in the child, but what they shared may still be in use.
TEST_F(HostState, AForkFromAnotherThreadKeepsWhatLocalsOwn) {
  const Root of_the_first_thread = make_list(10);
  const WeakRoot witness = of_the_first_thread;
  const Bystander blocked(&Bystander::block);
  const Bystander computing(&Bystander::spin);
  on_another_thread([&] {
    expect_success_after_fork([&] {
      collect_and_reuse();
      EXPECT_TRUE(blocked.has_its_objects());
      EXPECT_TRUE(computing.has_its_objects());
      ASSERT_FALSE(witness.expired());
      EXPECT_TRUE(is_intact_list(of_the_first_thread.get(), 10));
    });
  });
}

}  // namespace
}  // namespace tenure::test
