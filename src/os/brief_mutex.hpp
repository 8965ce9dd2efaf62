#pragma once

#include <mutex>

#include "os/event.hpp"

namespace tenure::os {

// For sections of a few microseconds. To sleep and be woken would take both threads far longer than that.
class BriefMutex {
 public:
  void lock() {
    if (!spin_until([this] { return try_lock(); })) mutex_.lock();
  }
  [[nodiscard]] bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace tenure::os
