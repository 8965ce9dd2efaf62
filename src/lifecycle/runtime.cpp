#include "lifecycle/runtime.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include <tenure/detail/allocation.hpp>
#include <tenure/heap.hpp>

#include "heap/build_kinds.hpp"
#include "lifecycle/process_hooks.hpp"
#include "os/spare_memory.hpp"
#include "roots/root_set.hpp"

// A library that is loaded late waits here for a collection that is moving objects.
void tenure_note_build(tenure_build_kind kind) {
  using namespace tenure::internal;
  if (build_kinds.has(kind)) return;
  WorldLock::acquire();
  build_kinds.add(kind);
  WorldLock::release();
}

namespace tenure::internal {
namespace {

// Before main, since Roots and threads can exist without a heap.
[[maybe_unused]] const bool process_is_hooked = install_process_hooks();

}  // namespace

constinit std::atomic<Runtime*> Runtime::instance{nullptr};

Runtime::Runtime(Settings resolved) : settings(std::move(resolved)) {
  if (settings.options.always_pre_touch) space.regions.pre_touch(settings.initial_heap);
}

Outcome Runtime::collect(const Plan& plan, os::Deadline pause_start, CollectionEvent& event) {
  Outcome outcome = collector.collect(plan, pause_start, event);
  hand_over_to_cleanup();
  outcome.cleanup_is_pending = cleanup.is_pending();
  return outcome;
}

void Runtime::hand_over_to_cleanup() {
  Notifications& notifications = collector.references().notifications;
  policy.resources().note_dead(collector.doomed().objects.size() + notifications.to_finalize.size());
  cleanup.add(notifications, collector.doomed());
}

bool Runtime::may_doom() const {
  return cleanup.doomed_bytes() <= std::max(policy.goal.scale(2 * mib), 256 * kib);
}

void Runtime::set_spare_memory_aside() const {
  os::spare_memory::set_aside(std::max(4 * mib, settings.max_heap / 64));
}

Runtime& Runtime::current_or_default() {
  if (Runtime* const runtime = current()) return *runtime;
  const RuntimeCall call;
  const WorldLock lock(call);
  return current() != nullptr ? *current() : start(lock, {});
}

Runtime& Runtime::start(const WorldLock& /*lock*/, Options options) {
  TENURE_ASSERT(current() == nullptr);
  Settings settings = resolve(std::move(options));
  const std::size_t max_heap = settings.max_heap;
  if (settings.options.conservative_stacks.value_or(false) && build_kinds.all_are_plain()) {
    settings.warnings.emplace_back(
        "ConservativeStacks is on, but no file was compiled to keep its pointers visible, so a local pointer "
        "may not own. Build with the package tenure-c (in CMake, tenure::c).");
  }
  Runtime* runtime = nullptr;
  try {
    runtime = new Runtime(std::move(settings));
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(
        "Could not reserve address space for a heap of " + std::to_string(max_heap / mib) +
        " MiB, which takes at least 2.5 times that; lower -Xmx or raise `ulimit -v`, `-d` or `-l`");
  }

  const std::size_t pretenure_size = runtime->settings.options.pretenure_size_threshold;
  runtime->space.install(pretenure_size != 0 ? std::min(pretenure_size, max_inline_size + 1)
                                             : max_inline_size + 1);
  World::get().signal.set_number(runtime->settings.options.suspend_signal);
  World::get().stack_words_own.store(runtime->settings.options.conservative_stacks.value_or(false));
  RootSet::get().set_pending(&runtime->cleanup);
  runtime->set_spare_memory_aside();
  runtime->log.announce(runtime->uptime());
  instance.store(runtime, std::memory_order_release);
  return *runtime;
}

}  // namespace tenure::internal
