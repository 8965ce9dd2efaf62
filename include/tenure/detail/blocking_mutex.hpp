#pragma once

#include <atomic>
#include <cstdint>

namespace tenure::detail {

// Waiting for it never holds up a collection, even under -XX:SuspendSignal=0. Without a rival it makes no
// call.
class BlockingMutex {
 public:
  void lock() {
    std::uint32_t expected = unlocked;
    if (!state_.compare_exchange_strong(expected, locked, std::memory_order_acquire)) [[unlikely]]
      wait();
  }

  void unlock() {
    if (state_.exchange(unlocked, std::memory_order_release) == wanted) [[unlikely]]
      wake();
  }

 private:
  static constexpr std::uint32_t unlocked = 0;
  static constexpr std::uint32_t locked = 1;
  static constexpr std::uint32_t wanted = 2;  // locked, and a thread may be asleep

  void wait();
  void wake();

  std::atomic<std::uint32_t> state_{unlocked};
};

}  // namespace tenure::detail
