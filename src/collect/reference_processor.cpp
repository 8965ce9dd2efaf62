#include "collect/reference_processor.hpp"

#include <algorithm>
#include <utility>

#include "collect/prefetch.hpp"
#include "collect/task_list.hpp"
#include "heap/reference_access.hpp"
#include "heap/slot_clearing.hpp"
#include "os/event.hpp"

namespace tenure::internal {
namespace {

// Lists much shorter than a few of these are processed by one worker.
constexpr std::size_t entries_per_task = 512;

class Stopwatch {
 public:
  explicit Stopwatch(ReferenceCounts& counts) : counts_(counts) {}
  ~Stopwatch() { counts_.time += os::Clock::now() - start_; }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

 private:
  ReferenceCounts& counts_;
  os::Clock::time_point start_ = os::Clock::now();
};

// Moves one kind of discovery from all the workers to the end of `gathered`'s list, and returns that.
template <class ListOf>
auto& gather(Trace& trace, Discovered& gathered, ListOf list_of) {
  trace.for_each_worker([&](TraceWorker& worker) { list_of(gathered).take_all(list_of(worker.discovered)); });
  return list_of(gathered);
}

std::size_t reached_bytes(Trace& trace) {
  std::size_t bytes = 0;
  trace.for_each_worker([&](const TraceWorker& worker) { bytes += worker.reached_bytes; });
  return bytes;
}

}  // namespace

void Notifications::clear(Reference& reference) {
  ReferenceAccess::referent(reference).store(nullptr);
  const bool is_registered = ReferenceAccess::queue_state(reference) == QueueState::registered;
  ReferenceAccess::activity(reference).store(is_registered ? Activity::pending : Activity::inactive,
                                             std::memory_order_relaxed);
  if (is_registered) to_enqueue.push_back(&reference);
  if (ReferenceAccess::calls_back(reference)) to_call_back.push_back(&reference);
}

void ReferenceProcessor::register_finalizable(void* payload) {
  const std::lock_guard lock(space_.mutex);
  young_finalizables_.push_back(payload);
}

void ReferenceProcessor::forget_finalizables() {
  young_finalizables_.reset();
  old_finalizables.reset();
}

void ReferenceProcessor::begin(const SoftRetention& retention) {
  retention_ = retention;
  discovery_.is_on = true;
  discovery_.oldest_kept_timestamp = retention.oldest_timestamp;
  discovery_.rations_soft = retention.room != SoftRetention::no_limit;
  stats = {};
  kept_rationed_soft = refused_rationed_soft = false;
}

void ReferenceProcessor::trace_conditionally(Trace& trace) {
  resolve_ephemerons(trace);
  if (discovery_.rations_soft) ration_soft(trace);
}

bool ReferenceProcessor::clear_weak(Trace& trace, CollectionKind kind) {
  clear_references(trace, ReferenceStrength::soft, stats.soft);
  clear_references(trace, ReferenceStrength::weak, stats.weak);
  const bool had_slots = clear_weak_slots(trace, kind);
  clear_weak_roots_on_stacks(trace);
  clear_ephemerons(trace);
  discovery_.is_on = false;
  return had_slots;
}

void ReferenceProcessor::finish(Trace& trace, CollectionKind kind) {
  select_finalizables(trace, kind);
  clear_references(trace, ReferenceStrength::phantom, stats.phantom);
}

// A round handles only the ephemerons that the one before it discovered. The rest wait in the table.
void ReferenceProcessor::resolve_ephemerons(Trace& trace) {
  const Stopwatch stopwatch(stats.ephemeron);
  TraceWorker& leader = trace.leader();
  for (;;) {
    auto& fresh = gather(trace, gathered_, [](Discovered& lists) -> auto& { return lists.ephemerons; });
    if (fresh.empty()) return;
    stats.ephemeron.discovered += fresh.size();
    for (const EphemeronSlots& ephemeron : fresh) {
      if (leader.keep_if_reached(ephemeron.key)) {
        leader.keep(ephemeron.value);
      } else {
        discovery_.ephemerons.add(space_.object_named_by(reinterpret_cast<void*>(ephemeron.key.target)),
                                  ephemeron);
      }
    }
    fresh.reset();
    trace.drain();
  }
}

// Marks cannot be taken back, so referents are traced in batches that shrink as the room runs out.
void ReferenceProcessor::ration_soft(Trace& trace) {
  const Stopwatch stopwatch(stats.soft);
  const auto used_earlier = [](const Reference* left, const Reference* right) {
    return ReferenceAccess::last_use(*left) < ReferenceAccess::last_use(*right);
  };
  const std::size_t strong_bytes = reached_bytes(trace);
  const std::size_t limit =
      strong_bytes + subtract_or_zero(retention_.room, strong_bytes) / 8 * retention_.eighths;
  os::MappedVector<Reference*>& wanted = gathered_.wanted_soft;

  for (std::size_t batch = 1, reached = strong_bytes;;) {
    const std::size_t ordered = wanted.size();
    gather(trace, gathered_, [](Discovered& lists) -> auto& { return lists.wanted_soft; });
    for (std::size_t size = ordered + 1; size <= wanted.size(); ++size)
      std::push_heap(wanted.begin(), wanted.begin() + size, used_earlier);
    if (wanted.empty() || reached >= limit) break;

    for (std::size_t taken = 0; taken < batch && !wanted.empty(); ++taken) {
      std::ranges::pop_heap(wanted, used_earlier);
      trace.leader().visit(ReferenceAccess::referent(*wanted.pop_back()));
    }
    trace.drain();
    resolve_ephemerons(trace);

    const std::size_t before = std::exchange(reached, reached_bytes(trace));
    batch = (reached - before) * 8 < subtract_or_zero(limit, reached) ? std::min(2 * batch, wanted.size() + 1)
                                                                      : std::max<std::size_t>(batch / 2, 1);
    kept_rationed_soft |= reached > before;
  }
  refused_rationed_soft |= std::ranges::any_of(wanted, [&](Reference* soft) {
    return !trace.leader().keep_if_reached(link_in(ReferenceAccess::referent(*soft)));
  });
  gathered_.of(ReferenceStrength::soft).take_all(wanted);
}

void ReferenceProcessor::clear_references(Trace& trace, ReferenceStrength strength, ReferenceCounts& counts) {
  auto& references = gather(trace, gathered_, [&](Discovered& lists) -> auto& { return lists.of(strength); });
  if (references.empty()) return;
  const Stopwatch stopwatch(counts);
  counts.discovered += references.size();
  const auto settle = [&](TraceWorker& worker, std::size_t index) {
    if (index + prefetch_depth < references.size())
      prefetch_object(address_of(references[index + prefetch_depth]));
    Reference& reference = *references[index];
    if (worker.keep_if_reached(link_in(ReferenceAccess::referent(reference)))) return;
    tallies_[worker.index].notifications.clear(reference);
    ++tallies_[worker.index].cleared;
  };
  trace_items(trace, Items{references.size(), entries_per_task, settle});
  references.reset();
  collect_tallies(counts);
}

bool ReferenceProcessor::clear_weak_slots(Trace& trace, CollectionKind kind) {
  auto& slots = gather(trace, gathered_, [](Discovered& lists) -> auto& { return lists.weak_slots; });
  const RootSet& roots = RootSet::get();
  const bool has_slots = !slots.empty();
  if (!has_slots && roots.batch_count(RootKind::weak) == 0) return false;

  const Stopwatch stopwatch(stats.weak_pointer);
  const auto settle = [&](TraceWorker& worker, Link link) {
    if (worker.keep_if_reached(link)) return;
    // An array element that straddles two slices is discovered twice, and must count once.
    if (clear_if_names(link.slot, link.target)) ++tallies_[worker.index].cleared;
  };
  std::atomic<std::size_t> cells{0};
  trace_items(trace,
              Items{slots.size(), entries_per_task,
                    [&](TraceWorker& worker, std::size_t index) { settle(worker, slots[index]); }},
              Items{roots.batch_count(RootKind::weak), 1, [&](TraceWorker& worker, std::size_t batch) {
                      std::size_t count = 0;
                      roots.for_each_cell_in(RootKind::weak, batch, kind, [&](Slot slot) {
                        count += slot.load() != nullptr ? 1 : 0;
                        settle(worker, link_in(slot));
                      });
                      cells += count;
                    }});
  stats.weak_pointer.discovered += slots.size() + cells;
  slots.reset();
  collect_tallies(stats.weak_pointer);
  return has_slots;
}

void ReferenceProcessor::clear_weak_roots_on_stacks(Trace& trace) {
  for (const StackWord& root : pins_.weak_roots()) {
    ++stats.weak_pointer.discovered;
    if (!trace.leader().keep_if_reached({root.value & TENURE_ADDRESS_MASK}) && root.clear_holder())
      ++stats.weak_pointer.cleared;
  }
}

void ReferenceProcessor::clear_ephemerons(Trace& trace) {
  const Stopwatch stopwatch(stats.ephemeron);
  discovery_.ephemerons.for_each([&](const EphemeronSlots& ephemeron) {
    if (trace.leader().keep_if_reached(ephemeron.key)) return;
    Object* const key = space_.object_named_by(reinterpret_cast<void*>(ephemeron.key.target));
    // A finalizer or a destructor may still ask for the key's hash.
    if (key->header().is_awaited()) discovery_.ephemerons.restore(key);
    if (!clear_if_names(ephemeron.key.slot, ephemeron.key.target)) return;
    clear_if_names(ephemeron.value.slot, ephemeron.value.target);
    if (ephemeron.cleared != nullptr) ++*ephemeron.cleared;
    ++stats.ephemeron.cleared;
  });
  discovery_.ephemerons.reset();
}

void ReferenceProcessor::select_finalizables(Trace& trace, CollectionKind kind) {
  if (kind == CollectionKind::full) young_finalizables_.take_all(old_finalizables);
  if (young_finalizables_.empty()) return;
  const Stopwatch stopwatch(stats.finalizable);
  stats.finalizable.discovered = young_finalizables_.size();

  os::MappedVector<void*>& selected = notifications.to_finalize;
  std::size_t still_young = 0;
  for (void* object : young_finalizables_) {
    if (!trace.leader().keep_if_reached(link_in(&object))) {
      selected.push_back(object);
    } else if (space_.names_survivor(object)) {
      young_finalizables_[still_young++] = object;
    } else {
      old_finalizables.push_back(object);
    }
  }
  young_finalizables_.truncate(still_young);

  stats.finalizable.cleared = selected.size();
  trace_items(trace, Items{selected.size(), entries_per_task,
                           [&](TraceWorker& worker, std::size_t index) { worker.visit(&selected[index]); }});
}

void ReferenceProcessor::collect_tallies(ReferenceCounts& counts) {
  for (Tally& tally : tallies_) {
    counts.cleared += std::exchange(tally.cleared, 0);
    notifications.to_enqueue.take_all(tally.notifications.to_enqueue);
    notifications.to_call_back.take_all(tally.notifications.to_call_back);
  }
}

}  // namespace tenure::internal
