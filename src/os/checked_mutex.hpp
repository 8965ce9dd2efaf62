#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>

#include "os/assert.hpp"
#include "os/brief_mutex.hpp"

namespace tenure::os {

// A mutex that knows its holder, if assertions are on.
template <class Mutex>
class Checked : public Mutex {
 public:
  void lock() {
    TENURE_ASSERT(!is_held_here());
    Mutex::lock();
    note_holder(::pthread_self());
  }

  [[nodiscard]] bool try_lock() {
    if (!Mutex::try_lock()) return false;
    note_holder(::pthread_self());
    return true;
  }

  void unlock() {
    TENURE_ASSERT(is_held_here());
    note_holder({});
    Mutex::unlock();
  }

  // For TENURE_ASSERT alone.
  [[nodiscard]] bool is_held_here() const {
    return holder_.load(std::memory_order_relaxed) == ::pthread_self();
  }

 private:
  void note_holder(pthread_t holder) {
    if (has_assertions) holder_.store(holder, std::memory_order_relaxed);
  }

  std::atomic<pthread_t> holder_{};
};

using CheckedMutex = Checked<BriefMutex>;

}  // namespace tenure::os
