#include "collect/full_collection.hpp"

#include "collect/phase_clock.hpp"
#include "collect/task_list.hpp"

namespace tenure::internal {

FullResult FullCollection::run(Thoroughness thoroughness, PhaseTimes& phases) {
  PhaseClock clock;
  trace_.for_each_worker([](Marker& worker) { worker.begin_collection(); });
  parts_.pins.find(CollectionKind::full);
  clock.end(phases.stacks);
  mark_from_roots();
  clock.end(phases.tracing);
  parts_.references.process(trace_, CollectionKind::full);
  clock.end(phases.references);
  parts_.pins.release();
  FullResult result;
  trace_.for_each_worker([&](Marker& worker) { result.young_bytes += worker.finish(); });

  result.live_bytes = parts_.sweeper.sweep_all();
  TypeTable::unload_unseen();
  clock.end(phases.sweeping);
  result.live_bytes += plan_.make(parts_.pins.pinned(), thoroughness);
  compactor_.run();
  compactor_.update_roots();
  parts_.references.for_each_slot([&](Slot slot) { compactor_.update_root(slot); });
  plan_.finish();

  spaces_.marks.clear(spaces_.regions.used_span());
  spaces_.cards.clean_all(spaces_.regions.used_span());
  clock.end(phases.compaction);
  return result;
}

void FullCollection::mark_from_roots() {
  parts_.roots.trace_sources_and_pending(trace_.leader());
  trace_items(
      trace_,
      Items{parts_.pins.owned().size(), 16,
            [&](Marker& worker, std::size_t index) { worker.keep_alive(parts_.pins.owned()[index]); }},
      Items{parts_.roots.batch_count(RootKind::strong), 1, [&](Marker& worker, std::size_t index) {
              parts_.roots.for_each_cell_in(RootKind::strong, index, CollectionKind::full,
                                            [&](Slot slot) { worker.visit(slot); });
            }});
}

void FullCollection::discard_tables() {
  spaces_.marks.discard();
  plan_.discard_tables();
}

}  // namespace tenure::internal
