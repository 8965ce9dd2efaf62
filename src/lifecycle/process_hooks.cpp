#include "lifecycle/process_hooks.hpp"

#include <utility>

#include "lifecycle/exit.hpp"
#include "lifecycle/fork.hpp"
#include "lifecycle/runtime.hpp"
#include "os/main_thread.hpp"

namespace tenure::internal {

// Exported on purpose. The loader may bind a plug-in's static copy of the library to an earlier copy, and
// still runs its initialisers. Two sets of fork handlers would then take the same locks.
// NOLINTNEXTLINE(misc-use-internal-linkage)
constinit bool has_process_hooks = false;

namespace {

// They went to sleep for good, and must now set themselves a time to retire: see os/own_thread.hpp.
void rouse_idle_threads() {
  WorldLock::acquire();
  if (Runtime* const runtime = Runtime::current()) {
    runtime->collector.workers().rouse_idle_helpers();
    runtime->background_thread.rouse_if_idle();
    runtime->cleanup.rouse_idle_threads();
  }
  WorldLock::release();
}

}  // namespace

bool install_process_hooks() noexcept {
  if (std::exchange(has_process_hooks, true)) return true;
  os::main_thread::watch(rouse_idle_threads);
  watch_main_threads_exit();
  return install_fork_handlers();
}

}  // namespace tenure::internal
