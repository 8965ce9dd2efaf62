#include <pthread.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <memory>
#include <string_view>
#include <thread>

#include <tenure/heap.hpp>

#include "model/turn.hpp"
#include "threads/waiting.hpp"

namespace tenure::model {
namespace {

template <class Work>
void repeat_for(std::chrono::microseconds time, Work work) {
  for (const auto end = std::chrono::steady_clock::now() + time; std::chrono::steady_clock::now() < end;)
    work();
}

// Wakes a thread from inside a collection, and then gives it time to run.
struct Alarm {
  void trace(Tracer& /*tracer*/) {
    if (ring()) repeat_for(std::chrono::microseconds(200), std::this_thread::yield);
  }

  bool ring() {
    test::Semaphore* const sleeper = bell.exchange(nullptr);
    if (sleeper != nullptr) sleeper->post();
    return sleeper != nullptr;
  }

  std::atomic<test::Semaphore*> bell{nullptr};
};

auto any_collection(const Plan& plan, Random& random) {
  return plan.requests_full && random.one_in(4) ? collect : collect_young;
}

}  // namespace

// It only reads, so a collection has to catch it or go on without it.
void Turn::compute(Random& random) {
  if (plan_.calls_safepoint) return;
  const Root vertex = pick(random);
  repeat_for(std::chrono::microseconds(random.below(3000)), [&borrowed = *vertex] { borrowed.check(); });
}

// This never ends if the collection waits for the thread.
void Turn::spin(Random& random) {
  if (plan_.calls_safepoint || !requests_collections_) return;
  const Island::Hold held(island_, island_.add_any(random));
  std::atomic<bool> has_collected = false;
  const std::jthread collector([&, collection = any_collection(plan_, random)] {
    collection();
    has_collected = true;
  });
  for (const Vertex& borrowed = *held.vertex; !has_collected;) borrowed.check();
  attach(held.vertex, random);
}

void Turn::wake_in_collection(Random& random) {
  if (!requests_collections_) return;
  test::Semaphore bell;
  const Root alarm = make<Alarm>();
  alarm->bell = &bell;
  std::thread collector([&, collection = any_collection(plan_, random)] {
    collection();
    alarm->ring();  // a young collection does not trace an alarm that is old already
  });
  plan_.block([&] { bell.wait(); });
  take_nested_steps(random);
  plan_.block([&] { collector.join(); });
}

// Threads that these steps start inherit the mask. Under an emulator only a signal shows that one is blocked.
void Turn::mask_signals(Random& random) {
  if (plan_.calls_safepoint || !std::string_view(TENURE_TEST_EMULATOR).empty()) return;
  sigset_t all;
  sigset_t previous;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &previous);
  const std::unique_ptr<sigset_t, void (*)(sigset_t*)> restore(
      &previous, [](sigset_t* mask) { ::pthread_sigmask(SIG_SETMASK, mask, nullptr); });
  static constexpr std::array steps{&Turn::compute, &Turn::spin, &Turn::wake_in_collection, &Turn::wait};
  (this->*steps[random.below(steps.size())])(random);
  take_nested_steps(random);
}

}  // namespace tenure::model
