// Whatever a thread is doing, it neither holds up a collection nor loses an object.
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "support/temporary_directory.hpp"
#include "threads/bystander.hpp"

namespace tenure::test {
namespace {

using Unannotated = BystanderTest;

TEST_F(Unannotated, Computing) { collect_beside(&Bystander::spin); }

TEST_F(Unannotated, Blocked) { collect_beside(&Bystander::block); }

// Each thread in turn collects on its way to the barrier, while the others spin at it.
TEST_F(Unannotated, AtASpinBarrier) {
  static constexpr int thread_count = 3;
  Counter arrivals = 0;
  std::vector<std::jthread> threads;
  for (int index = 0; index < thread_count; ++index) {
    threads.emplace_back([&arrivals, index] {
      for (int round = 0; round < thread_count; ++round) {
        const Root list = make_list(10);
        if (round == index) collect_and_reuse();
        for (++arrivals; arrivals < (round + 1) * thread_count;) continue;
        EXPECT_TRUE(is_intact_list(list.get(), 10));
      }
    });
  }
}

TEST_F(Unannotated, ReadingManagedData) {
  const Root box = make<Box<Node>>(make_list(1000));
  collect_beside([&](Bystander& self) {
    self.announce();
    while (!self.is_released) ASSERT_TRUE(is_intact_list(box->content.get(), 1000));
  });
}

TEST_F(Unannotated, BlockedWithSignalsMasked) {
  collect_beside([](Bystander& self) {
    mask_every_signal();
    self.block();
  });
}

TEST_F(Unannotated, ComputingWithSignalsMasked) {
  collect_beside([](Bystander& self) {
    mask_every_signal();
    self.spin();
  });
}

// It computes first, so that a signal which was meant to catch it there could still be pending.
TEST_F(Unannotated, InSigwait) {
  std::atomic<bool> may_wait = false;
  std::atomic<pid_t> waiting = 0;
  Bystander waiter([&](Bystander& self) {
    mask_every_signal();
    self.announce();
    while (!may_wait) continue;
    waiting = ::gettid();
    const sigset_t signals = every_signal();
    int received = 0;
    EXPECT_EQ(::sigwait(&signals, &received), 0);
    EXPECT_EQ(received, SIGUSR1);
    self.block();
  });
  collect_and_reuse();
  may_wait = true;
  EXPECT_TRUE(eventually([&] { return waiting != 0 && is_asleep(waiting); }));
  collect_and_reuse();
  ::pthread_kill(waiter.handle(), SIGUSR1);
}

void expect_clean_exit(pid_t child) {
  int status = -1;
  EXPECT_EQ(::waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

// The child exits when it has read a byte, or when this process has gone.
[[gnu::noinline]] pid_t vfork_reader(int read_end, int write_end) {
  const pid_t child = ::vfork();
  if (child != 0) return child;
  char byte = 0;
  ::close(write_end);
  ::_exit(::read(read_end, &byte, 1) == 1 ? 0 : 1);
}

TEST_F(Unannotated, InVfork) {
  const Pipe pipe;
  const Bystander parent([&](Bystander& self) {
    self.announce_blocking();
    expect_clean_exit(vfork_reader(pipe.read_end(), pipe.write_end()));
  });
  collect_and_reuse();
  pipe.write("x");
}

// The child cannot start its program until the FIFO has a writer.
TEST_F(Unannotated, InPosixSpawn) {
  const TemporaryDirectory directory;
  const std::string fifo = directory.path("fifo");
  ASSERT_EQ(::mkfifo(fifo.c_str(), 0600), 0);
  const Bystander parent([&](Bystander& self) {
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, fifo.c_str(), O_RDONLY, 0);
    std::string name = "true";
    const std::array<char*, 2> arguments{name.data(), nullptr};
    pid_t child = 0;
    self.announce_blocking();
    EXPECT_EQ(::posix_spawnp(&child, name.c_str(), &actions, nullptr, arguments.data(), environ), 0);
    ::posix_spawn_file_actions_destroy(&actions);
    expect_clean_exit(child);
  });
  collect_and_reuse();
  ::close(::open(fifo.c_str(), O_WRONLY | O_CLOEXEC));
}

struct Cancellation {
  Semaphore is_due;
  std::atomic<pid_t> victim = 0;
  std::atomic<bool> is_armed = false;
  std::atomic<bool> is_in_pause = false;
  std::atomic<bool> is_unwinding = false;
  std::atomic<bool> has_unwound = false;
};

// Keeps the pause going until the victim's destructor has got as far as it can.
struct CancelsInAPause {
  void trace(Tracer& /*tracer*/) const {
    if (!state->is_armed.exchange(false)) return;
    state->is_in_pause = true;
    state->is_due.post();
    eventually([this] { return state->has_unwound || (state->is_unwinding && is_asleep(state->victim)); });
    state->is_in_pause = false;
  }

  Cancellation* state;
};

struct AllocatesWhileUnwinding {
  ~AllocatesWhileUnwinding() {
    state.is_unwinding = true;
    list = make<Node>(-1, list.get());
    EXPECT_FALSE(state.is_in_pause);
    EXPECT_TRUE(is_intact_list(list->next.get(), 10));
    state.has_unwound = true;
  }

  Cancellation& state;
  Root<Node> list = make_list(10);
};

TEST_F(Unannotated, CancelledInAPause) {
  if (under_thread_sanitizer)
    GTEST_SKIP() << "The sanitizer misses the locks of a thread cancelled in a wait";
  Cancellation state;
  const Root hook = make<CancelsInAPause>(&state);
  {
    Bystander victim([&](Bystander& self) {
      const AllocatesWhileUnwinding guard{state};
      state.victim = ::gettid();
      self.block();
      ADD_FAILURE() << "The thread was not cancelled";
    });
    const std::jthread canceller([&] {
      state.is_due.wait();
      ::pthread_cancel(victim.handle());
    });
    state.is_armed = true;
    collect_and_reuse();
  }
  EXPECT_TRUE(state.has_unwound);
}

// Loops until the byte at its argument is set.
#ifdef __x86_64__
constexpr std::array<std::uint8_t, 6> spin_code{0x80, 0x3f, 0x00, 0x74, 0xfb, 0xc3};  // cmpb, je, ret
#else
constexpr std::array<std::uint32_t, 3> spin_code{0x39400001, 0x34ffffe1, 0xd65f03c0};  // ldrb, cbz, ret
#endif

// Nothing before the program counter can be read.
TEST_F(Unannotated, InGeneratedCodeAtTheStartOfAMapping) {
  if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer itself reads what comes before a function";
  const auto page = static_cast<std::size_t>(::getpagesize());
  void* const mapping = ::mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(mapping, MAP_FAILED);
  char* const code = static_cast<char*>(mapping) + page;
  ASSERT_EQ(::mprotect(code, page, PROT_READ | PROT_WRITE), 0);
  std::memcpy(code, spin_code.data(), sizeof spin_code);
  __builtin___clear_cache(code, code + page);
  ASSERT_EQ(::mprotect(code, page, PROT_READ | PROT_EXEC), 0);
  for (int round = 0; round < 4; ++round) {
    collect_beside([&](Bystander& self) {
      self.announce();
      reinterpret_cast<void (*)(const void*)>(code)(&self.is_released);
    });
  }
  ::munmap(mapping, 2 * page);
}

// The thread's Roots are on a stack that its stack pointer has left.
class OffItsStack : public BystanderTest, public testing::WithParamInterface<bool> {
 protected:
  static void stand() { GetParam() ? standing->block() : standing->spin(); }

  static inline Bystander* standing = nullptr;
  std::vector<char> other_stack = std::vector<char>(256 * kib);
};

INSTANTIATE_TEST_SUITE_P(Unannotated, OffItsStack, testing::Bool(),
                         [](const auto& info) { return info.param ? "Blocked" : "Computing"; });

TEST_P(OffItsStack, InAHandlerOnAnAlternateStack) {
  struct sigaction action{};
  action.sa_handler = [](int) { stand(); };
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  ASSERT_EQ(::sigaction(SIGUSR2, &action, nullptr), 0);
  collect_beside([&](Bystander& self) {
    standing = &self;
    const stack_t alternate{.ss_sp = other_stack.data(), .ss_flags = 0, .ss_size = other_stack.size()};
    stack_t previous{};
    EXPECT_EQ(::sigaltstack(&alternate, &previous), 0);
    ::raise(SIGUSR2);
    ::sigaltstack(&previous, nullptr);
  });
}

TEST_P(OffItsStack, OnAStackThatIsNotRegistered) {
  if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer has to be told of every stack";
  collect_beside([&](Bystander& self) {
    standing = &self;
    ucontext_t own{};
    ucontext_t foreign{};
    ::getcontext(&foreign);
    foreign.uc_stack = {.ss_sp = other_stack.data(), .ss_flags = 0, .ss_size = other_stack.size()};
    foreign.uc_link = &own;
    ::makecontext(&foreign, stand, 0);
    EXPECT_EQ(::swapcontext(&own, &foreign), 0);
  });
}

using BlockedConstructors = HeapTest;

TEST_F(BlockedConstructors, KeepTheirFieldsThoughTheResultIsNotOnAStack) {
  struct Loader {
    [[gnu::noinline]] Loader(const Pipe& pipe, std::atomic<bool>& has_loaded) : list(make_list(10)) {
      has_loaded = true;
      char byte = 0;
      EXPECT_EQ(::read(pipe.read_end(), &byte, 1), 1);
    }
    void trace(Tracer& tracer) const { tracer(list); }
    Field<Node> list;
  };
  start_heap(poisoning);
  const Pipe pipe;
  std::atomic<bool> has_loaded = false;
  std::unique_ptr<const Root<Loader>> result;
  std::thread loading([&] { result.reset(new auto(make<Loader>(pipe, has_loaded))); });
  while (!has_loaded) std::this_thread::yield();
  for (int round = 0; round < 20; ++round) collect_and_reuse();
  pipe.write("x");
  loading.join();
  EXPECT_TRUE(is_intact_list((*result)->list.get(), 10));
}

}  // namespace
}  // namespace tenure::test
