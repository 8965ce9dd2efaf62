#include "runtime/shutdown.hpp"

#include "heap/scan.hpp"
#include "runtime/runtime_type.hpp"
#include "runtime/tasks.hpp"
#include "threads/root_sources.hpp"

namespace tenure::internal {
namespace {

// Destructors may make more objects to destroy, but not for ever.
constexpr int max_rounds = 16;

constexpr std::chrono::seconds patience_with_busy_task{1};

// False once there is nothing more to wait for. It is not logged: the program did not need it.
bool doom_all_objects(Runtime& runtime, const RuntimeCall& call) {
  const WorldLock lock(call);
  const bool stopped = World::get().stop(call.mutator(), os::Clock::now() + patience_with_busy_task);
  if (stopped) {
    clear_roots(runtime.spaces);
    runtime.collector.references().forget_finalizables();
    runtime.collector.pins().disown_program_stacks();
    CollectionEvent unreported;
    runtime.collector.collect_full(unreported, {});
    add_collection_tasks(runtime);
  }
  const bool has_work = stopped && runtime.doomed_bytes.load() != 0;
  World::get().resume();
  free_unloaded_types();
  return runtime.wake_cleanup() && has_work;
}

}  // namespace

bool destroy_all_objects(Runtime& runtime, const RuntimeCall& call) {
  // What is due already runs while the program's Roots are still set.
  runtime.await_cleanup(call, CleanupThreads::past_one_stuck_task);
  for (int round = 0; round < max_rounds && doom_all_objects(runtime, call); ++round) {
    if (!runtime.await_cleanup(call, CleanupThreads::past_one_stuck_task)) break;
  }
  runtime.reference_handler.stop(call);
  return runtime.cleanup.stop(call);
}

void clear_roots(const Spaces& spaces) {
  SlotVisitor clearer([&](Slot slot) {
    if (spaces.regions.contains(untagged(slot.load()))) slot.store(nullptr);
  });
  for (const RootKind kind : root_kinds) {
    for (const RootTable::Chunk* chunk : RootTable::of(kind).chunks())
      chunk->for_each_slot([&](Slot slot) { clearer.visit(slot); });
  }
  RootSources::get().trace(clearer);

  os::MappedVector<StackWord> words;
  World::get().find_stack_words(spaces.regions.reservation(), StacksOf::all_but_cleanup_tasks, false, words);
  for (const StackWord& word : words) {
    if (word.holder) clear_stack_slot(word.holder);
  }
}

}  // namespace tenure::internal
