#include "lifecycle/sharing.hpp"

#include <unistd.h>

#include <atomic>
#include <utility>

#include <tenure/heap.hpp>
#include <tenure/threads.hpp>

#include "lifecycle/runtime.hpp"

namespace tenure {
namespace internal {
namespace {

// Under the WorldLock.
constinit std::size_t shares = 0;
constinit bool ends_with_last_share = false;

// The end of a heap cannot hold that lock throughout. This names the process, so that the child of a fork
// does not wait for a thread that it lacks.
constinit std::atomic<pid_t> ending_in{0};
constinit os::Event heap_ended;

bool heap_is_ending() { return ending_in.load() == ::getpid(); }

// A request for conservative stacks is the one option that counts: without them its maker would lose objects.
void join(Options options) {
  if (resolve(std::move(options)).options.conservative_stacks.value_or(false))
    World::get().stack_words_own.store(true);
}

}  // namespace

void take_heap_share(Options options) {
  const RuntimeCall call;
  for (;;) {
    // An ending heap has lost its Roots, so wait for the next. Its own destructors cannot: it waits for them.
    if (const WorldLock lock(call); !heap_is_ending() || call.mutator().runs_cleanup()) {
      if (Runtime::current() != nullptr) {
        join(std::move(options));
      } else {
        Runtime::start(lock, std::move(options));
        ends_with_last_share = true;
      }
      ++shares;
      call.mutator().accept_suspend_signal();
      return;
    }
    const BlockingScope blocking;
    heap_ended.wait_until([] { return !heap_is_ending(); });
  }
}

bool try_take_heap_share() {
  const RuntimeCall call;
  const WorldLock lock(call);
  if (Runtime::current() == nullptr || heap_is_ending()) return false;
  ++shares;
  return true;
}

void drop_heap_share() {
  {
    const RuntimeCall call;
    const WorldLock lock(call);
    if (--shares != 0 || !std::exchange(ends_with_last_share, false)) return;
    ending_in.store(::getpid());
  }
  Runtime::shut_down();
  ending_in.store(0);
  heap_ended.notify();
}

}  // namespace internal

Heap::Heap(Options options) { internal::take_heap_share(std::move(options)); }

Heap::~Heap() { internal::drop_heap_share(); }

}  // namespace tenure
