// A thread that owns objects while it does something else, and never tells the collector what.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <thread>
#include <utility>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"
#include "threads/waiting.hpp"

namespace tenure::test {

class Bystander {
 public:
  using Work = std::function<void(Bystander&)>;

  // Returns once `work` has come to block(), spin() or announce().
  explicit Bystander(Work work) : thread_([this, work = std::move(work)] { hold_objects_during(work); }) {
    EXPECT_TRUE(eventually([this] { return has_begun_ && (!will_block_ || is_asleep(id_)); }));
  }

  ~Bystander() {
    is_released = true;
    released_.post();
    thread_.join();
  }

  Bystander(const Bystander&) = delete;
  Bystander& operator=(const Bystander&) = delete;

  // ---- For the work. These two last until the Bystander's end. ----

  void block() {
    announce_blocking();
    released_.wait();
  }

  void spin() {
    announce();
    while (!is_released) continue;
  }

  void announce() { has_begun_ = true; }
  void announce_blocking() {
    will_block_ = true;
    announce();
  }

  // ---- For the test ----

  pthread_t handle() { return thread_.native_handle(); }
  bool has_its_objects() const { return !list_.expired() && is_intact_list(list_.lock().get(), length); }

  std::atomic<bool> is_released = false;

 private:
  static constexpr int length = 10;

  void hold_objects_during(const Work& work) {
    id_ = ::gettid();
    const Root list = make_list(length);
    list_ = list;
    work(*this);
    EXPECT_TRUE(has_its_objects());
  }

  WeakRoot<Node> list_;
  std::atomic<pid_t> id_ = 0;
  std::atomic<bool> will_block_ = false;
  std::atomic<bool> has_begun_ = false;
  Semaphore released_;
  std::thread thread_;
};

inline sigset_t every_signal() {
  sigset_t signals;
  ::sigfillset(&signals);
  return signals;
}

inline void mask_every_signal() {
  const sigset_t signals = every_signal();
  EXPECT_EQ(::pthread_sigmask(SIG_SETMASK, &signals, nullptr), 0);
}

// A test whose collection is held up never ends.
class BystanderTest : public HeapTest {
 protected:
  void SetUp() override {
    if (under_emulation()) GTEST_SKIP() << "The emulator comes between a thread and its signals";
    start_heap(poisoning);
  }

  static void collect_beside(const Bystander::Work& work) {
    const Bystander bystander(work);
    collect_and_reuse();
    EXPECT_TRUE(bystander.has_its_objects());
  }
};

}  // namespace tenure::test
