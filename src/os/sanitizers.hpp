// Cooperation with AddressSanitizer and LeakSanitizer. It follows the program, however the library itself was
// built, and does nothing in a program without them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "os/thread.hpp"

// For code that reads memory it does not own, such as another thread's stack.
// It must not call a TENURE_INLINE function that makes an object: gcc would leave the stack poisoned there.
// With no_sanitize alone, clang would still report each entry and exit to ThreadSanitizer.
#if __has_attribute(disable_sanitizer_instrumentation)
#define TENURE_UNINSTRUMENTED __attribute__((no_sanitize("address"), disable_sanitizer_instrumentation))
#else
#define TENURE_UNINSTRUMENTED __attribute__((no_sanitize("address", "thread")))
#endif

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's own name
extern "C" __attribute__((weak)) void __asan_poison_memory_region(const volatile void* begin,
                                                                  std::size_t size);

namespace tenure::os {

inline bool has_address_sanitizer() { return __asan_poison_memory_region != nullptr; }

void forbid_access(std::uintptr_t begin, std::size_t size);
void allow_access(std::uintptr_t begin, std::size_t size);

// To detect use after return, AddressSanitizer keeps a function's locals in a frame off the real stack.
class FakeStack {
 public:
  static FakeStack of_this_thread();

  // The live frame that holds `address`.
  [[nodiscard]] std::optional<StackBounds> frame_at(std::uintptr_t address) const;

  explicit operator bool() const { return handle_ != nullptr; }

 private:
  void* handle_ = nullptr;
};

// LeakSanitizer does not report this block from malloc, nor what it points at.
void exempt_from_leak_check(const void* block);

// While it lives, LeakSanitizer counts malloc'd memory as reachable if the range points at it.
class LeakCheckRoot {
 public:
  explicit LeakCheckRoot(std::uintptr_t begin) : begin_(reinterpret_cast<const void*>(begin)) {}
  ~LeakCheckRoot() { resize(0); }
  LeakCheckRoot(const LeakCheckRoot&) = delete;
  LeakCheckRoot& operator=(const LeakCheckRoot&) = delete;

  // The check reads all of the range, touched or not.
  [[nodiscard]] std::size_t size() const { return size_; }
  void resize(std::size_t size);

 private:
  const void* begin_;
  std::size_t size_ = 0;
};

}  // namespace tenure::os
