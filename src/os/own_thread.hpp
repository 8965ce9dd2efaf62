// One of Tenure's threads, which starts when it is first needed and does not keep the process alive.
//
// While the main thread runs, an idle thread just sleeps. After that it *retires*: it ends unjoined, and the
// next piece of work starts another. So the last thread ends, and libc exits as if ours had never been.
//
//   absent --ensure--> wanted --the thread, before it looks for work--> running --retire--> absent
//                        ^-------------------ensure, join------------------'
//
// Work, or the order to stop, is published before ensure() or join(). Either that call finds the thread
// absent, or the thread cannot retire before it has looked again.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "os/event.hpp"
#include "os/thread.hpp"

namespace tenure::os {

class OwnThread {
 public:
  // ---- For its owner ----

  // Starts `owner.*member()` unless the thread exists. False if the system refuses. Not in a pause.
  template <auto member, class Owner>
  bool ensure(const char* name, Owner& owner, std::size_t stack_size = 0) {
    return ensure(name, stack_size, [](void* object) { (static_cast<Owner*>(object)->*member)(); }, &owner);
  }

  [[nodiscard]] bool exists() const { return state_.load() != State::absent; }

  // These do nothing if it does not exist.
  void join();
  void detach();

  void forget_after_fork() { state_.store(State::absent); }

  // ---- For the thread ----

  // Waits on the event. False if the thread should try to retire. Whoever learns that the main thread has
  // ended must notify the event.
  [[nodiscard]] bool await_work(Event& event, Event::Ticket ticket);

  // If true, the thread must end without touching this object or its owner again. If not, there may be work.
  [[nodiscard]] bool retire();

  // ---- All of them ----

  // It leaves out threads that are just starting or ending. Two are equal only if none did in between.
  struct Census {
    std::uint32_t threads;
    std::uint32_t changes;
    bool operator==(const Census&) const = default;
  };
  static Census census();

 private:
  enum class State : std::uint8_t { absent, wanted, running };

  bool ensure(const char* name, std::size_t stack_size, void (*body)(void*), void* owner);
  void run();

  std::atomic<State> state_{State::absent};

  // The creator writes these, and then sets `is_described_`.
  void (*body_)(void*) = nullptr;
  void* owner_ = nullptr;
  pthread_t handle_{};
  std::uintptr_t stack_low_ = 0;
  std::atomic<bool> is_described_{false};
  Event described_;
};

}  // namespace tenure::os
