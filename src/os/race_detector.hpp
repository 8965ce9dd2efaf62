// Cooperation with ThreadSanitizer. It follows the program, however the library itself was built, and does
// nothing in a program without it.
#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's own names
extern "C" {
__attribute__((weak)) void __tsan_acquire(void* key);
__attribute__((weak)) void __tsan_release(void* key);
__attribute__((weak)) std::size_t __sanitizer_get_current_allocated_bytes();
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace tenure::os {

// Whether the library itself is compiled with -fsanitize=thread.
#if defined(__SANITIZE_THREAD__)
inline constexpr bool is_checked_for_races = true;
#elif defined(__has_feature)
inline constexpr bool is_checked_for_races = __has_feature(thread_sanitizer);
#else
inline constexpr bool is_checked_for_races = false;
#endif

// Whether the program is linked with it.
inline bool has_race_detector() { return __tsan_acquire != nullptr; }

// What precedes note_release(key) happens before what follows a later note_acquire(key). These only repeat
// what atomics already ensure, for the two cases in which the detector misses those: when the library is not
// instrumented, and in a signal handler that interrupts a blocking call.
inline void note_release(void* key) {
  if (__tsan_release != nullptr) __tsan_release(key);
}
inline void note_acquire(void* key) {
  if (__tsan_acquire != nullptr) __tsan_acquire(key);
}

// The detector overlooks this thread's reads and writes from one call to the other.
void begin_overlooking_races();
void end_overlooking_races();

// Spans accesses that race by design, or whose order the detector cannot see. No code unless `applies`.
template <bool applies>
class RacesOverlookedIf {
 public:
  explicit RacesOverlookedIf(bool applies_now = true) : applies_now_(applies && applies_now) {
    if (applies && applies_now_) begin_overlooking_races();
  }
  ~RacesOverlookedIf() {
    if (applies && applies_now_) end_overlooking_races();
  }
  RacesOverlookedIf(const RacesOverlookedIf&) = delete;
  RacesOverlookedIf& operator=(const RacesOverlookedIf&) = delete;

 private:
  bool applies_now_;
};

// As sigaction, but the handler runs at once. The detector would hold the signal back until a call such as
// pthread_mutex_lock or read returns, which may be never, and then pass a context that is out of date.
// In exchange the handler must run no instrumented code until it has asked may_have_interrupted_detector.
void undeferred_sigaction(int signal, const struct sigaction* action, struct sigaction* previous);

// Whether a thread may hold locks of the detector's, which every other thread needs. Only one that
// `was_waiting` in a system call is known not to, since the detector waits by its own instructions.
bool may_have_interrupted_detector(std::uintptr_t program_counter, bool was_waiting);

}  // namespace tenure::os
