// The heap as a whole: its lifetime, and collections on request.
#pragma once

#include <array>
#include <chrono>
#include <new>
#include <string_view>

#include <tenure/options.hpp>

namespace tenure {

// Configures the process's heap for its own lifetime. Without one, the first allocation starts a default
// heap, which lasts until the process ends and destroys its dead objects then. TENURE_OPTIONS overrides
// `options` in both cases.
//
// A Heap that finds a heap running shares it. Its options are checked, but only `conservative_stacks = true`
// takes effect.
class Heap {
 public:
  // Throws std::invalid_argument for bad options, and OutOfMemory if the address space cannot be reserved.
  explicit Heap(Options options = {});

  // The last Heap ends the heap, unless that is the default one. It finishes pending cleanup, sets every Root
  // to null and runs the destructors of all objects. Finalizers and cleaner actions of objects that were
  // alive do not run. It gives up on cleanup that makes no progress for a few seconds, and then leaves the
  // heap's memory mapped.
  ~Heap();

  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
};

// The heap stays usable after this is thrown.
struct OutOfMemory : std::bad_alloc {
  OutOfMemory() noexcept : OutOfMemory("Java heap space") {}
  explicit OutOfMemory(std::string_view message) noexcept {
    message.copy(message_.data(), message_.size() - 1);
  }

  [[nodiscard]] const char* what() const noexcept override { return message_.data(); }

 private:
  std::array<char, 320> message_{};  // in place, since malloc may be out of memory too
};

// A full collection. Does nothing under -XX:+DisableExplicitGC.
void collect();

// A young collection, or a full one in its place if Old might not take what it would promote.
void collect_young();

// A full collection that also clears every soft reference whose referent is not strongly reachable.
void collect_clearing_soft();

// Offers the collector about this much of the calling thread's time, as a game can between frames. It works
// on the concurrent collection that is running or soon due. False if there is nothing more to do for now.
bool collect_while_idle(std::chrono::nanoseconds time);

// Waits for all that collections have left to do so far: enqueueing references, and running finalizers,
// cleaner actions, destructors and listeners.
void await_cleanup();

}  // namespace tenure
