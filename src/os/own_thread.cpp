#include "os/own_thread.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "os/main_thread.hpp"
#include "os/race_detector.hpp"
#include "os/scheduling.hpp"

namespace tenure::os {
namespace {

constexpr std::chrono::milliseconds idleness_before_retiring{500};

// A Census, with the changes in the upper half.
constinit std::atomic<std::uint64_t> census_word{0};
constexpr std::uint64_t one_change = std::uint64_t{1} << 32;

[[maybe_unused]] const int census_follows_fork = ::pthread_atfork(nullptr, nullptr, [] { census_word = 0; });

// Zero if libc cannot tell. It calls malloc, which would give a thread that never does an arena of its own.
std::uintptr_t stack_low_of(pthread_t thread) {
  pthread_attr_t attributes;
  if (::pthread_getattr_np(thread, &attributes) != 0) return 0;
  void* low = nullptr;
  std::size_t size = 0;
  ::pthread_attr_getstack(&attributes, &low, &size);
  ::pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uintptr_t>(low);
}

// After mlockall a new stack is resident whole. Only advice: kernels before 5.18 refuse it.
void release_unused_stack(std::uintptr_t low) {
  constexpr int discard_even_if_locked = 24;  // MADV_DONTNEED_LOCKED, which glibc names from 2.36
  const auto page = static_cast<std::uintptr_t>(::getpagesize());
  const std::uintptr_t high =
      (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) / page - 2) * page;
  if (low != 0 && low < high) ::madvise(reinterpret_cast<void*>(low), high - low, discard_even_if_locked);
}

}  // namespace

bool OwnThread::ensure(const char* name, std::size_t stack_size, void (*body)(void*), void* owner) {
  if (state_.exchange(State::wanted) != State::absent) return true;
  note_acquire(this);
  is_described_.store(false);
  const auto enter = [](void* self) -> void* {
    static_cast<OwnThread*>(self)->run();
    return nullptr;
  };
  const std::optional<pthread_t> handle = start_thread(name, stack_size, enter, this);
  if (!handle) {
    state_.store(State::absent);
    return false;
  }
  body_ = body;
  owner_ = owner;
  handle_ = *handle;
  stack_low_ = stack_low_of(*handle);
  note_release(this);
  is_described_.store(true);
  described_.notify();
  return true;
}

void OwnThread::run() {
  Scheduling::of_process().give_priority_to_this_thread();
  described_.wait_until([this] { return is_described_.load(); });
  note_acquire(this);
  release_unused_stack(stack_low_);
  state_.store(State::running);
  census_word += one_change + 1;
  body_(owner_);
  census_word += one_change - 1;
}

void OwnThread::join() {
  if (state_.exchange(State::wanted) != State::absent) ::pthread_join(handle_, nullptr);
  note_acquire(this);
  state_.store(State::absent);
}

void OwnThread::detach() {
  if (exists()) ::pthread_detach(handle_);
}

bool OwnThread::await_work(Event& event, Event::Ticket ticket) {
  if (!event.wait(ticket,
                  main_thread::is_known_to_run() ? no_deadline : Clock::now() + idleness_before_retiring))
    return false;
  state_.store(State::running);
  return true;
}

bool OwnThread::retire() {
  note_release(this);
  State expected = State::running;
  if (!state_.compare_exchange_strong(expected, State::absent)) {
    state_.store(State::running);
    return false;
  }
  ::pthread_detach(::pthread_self());
  return true;
}

OwnThread::Census OwnThread::census() {
  const std::uint64_t word = census_word.load();
  return {.threads = static_cast<std::uint32_t>(word),
          .changes = static_cast<std::uint32_t>(word / one_change)};
}

}  // namespace tenure::os
