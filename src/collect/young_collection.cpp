#include "collect/young_collection.hpp"

#include <utility>

#include "collect/phase_clock.hpp"
#include "collect/task_list.hpp"

namespace tenure::internal {

ScavengeResult YoungCollection::run(const YoungLimits& limits, PhaseTimes& phases) {
  PhaseClock clock;
  rules_.stamp = rules_.stamp == Stamp::odd ? Stamp::even : Stamp::odd;
  rules_.tenuring_threshold = limits.tenuring_threshold;
  rules_.audits = spaces_.audit.checks_everything();
  rules_.unusual_bits = Header::unusual_bits(rules_.stamp);
  rules_.survivor_budget.reset(limits.survivor_bytes);
  rules_.old_budget.reset(limits.promoted_bytes);
  spaces_.moving.begin_young_collection();
  spaces_.cards.flip();

  parts_.pins.find(CollectionKind::young);
  clock.end(phases.stacks);
  trace_from_roots();
  clock.end(phases.tracing);
  parts_.references.process(trace_, CollectionKind::young);
  clock.end(phases.references);
  parts_.pins.release();

  ScavengeResult result;
  trace_.for_each_worker([&](Scavenger& worker) { worker.finish(result); });
  parts_.sweeper.sweep_young(rules_.stamp);
  clear_departed_residents();
  rebuild_nursery();

  // Their Fields were not visited, so nothing has recorded which of them point at young objects.
  for (const Object* object : parts_.pins.unfinished()) {
    if (spaces_.regions.kind_at(object->start()) != RegionKind::nursery)
      spaces_.cards.dirty(object->extent());
  }
  clock.end(phases.sweeping);
  return result;
}

void YoungCollection::trace_from_roots() {
  old_residents_.clear();
  for (Object* resident : spaces_.moving.residents()) {
    if (resident->header().is_old()) old_residents_.push_back(resident);
  }

  parts_.roots.trace_sources_and_pending(trace_.leader());
  trace_items(
      trace_,
      Items{parts_.pins.owned().size(), 16,
            [&](Scavenger& worker, std::size_t index) { worker.keep_alive(parts_.pins.owned()[index]); }},
      Items{parts_.roots.batch_count(RootKind::strong), 1,
            [&](Scavenger& worker, std::size_t index) {
              parts_.roots.for_each_cell_in(RootKind::strong, index, CollectionKind::young,
                                            [&](Slot slot) { worker.update_root(slot); });
            }},
      Items{old_residents_.size(), 64,
            [&](Scavenger& worker, std::size_t index) { worker.keep_resident(old_residents_[index]); }},
      Items{spaces_.regions.high_water(), 16,
            [&](Scavenger& worker, std::size_t index) { worker.scan_dirty_cards(region_numbered(index)); }});
}

// A region that received survivors is kept whole, so a resident that died or moved must become a filler.
void YoungCollection::clear_departed_residents() {
  for (const Object* resident : spaces_.moving.residents()) {
    if (!spaces_.regions.state(spaces_.regions.index_of(resident->start())).is_to_space) continue;
    if (spaces_.marks.is_marked(resident->start())) continue;
    const Span extent = resident->extent();
    spaces_.poison.apply(extent);
    spaces_.moving.fill(extent);
  }
  spaces_.moving.residents().reset();
}

void YoungCollection::rebuild_nursery() {
  spaces_.moving.forget_nursery_gaps();
  spaces_.regions.for_each([&](RegionIndex region, RegionKind kind) {
    if (kind != RegionKind::nursery) return;
    RegionState& state = spaces_.regions.state(region);
    const bool is_to_space = std::exchange(state.is_to_space, false);
    if (spaces_.poison.enabled() && !is_to_space) poison_departed(region);

    stayers_.clear();
    if (std::exchange(state.has_stayers, false)) {
      const Span span = spaces_.regions.span_of(region);
      spaces_.marks.for_each_marked(span, [&](Object* object) { stayers_.push_back(object); });
      spaces_.marks.clear(span);
    }

    if (is_to_space) {
      spaces_.moving.residents().append(stayers_);
    } else if (stayers_.empty()) {
      spaces_.regions.free(region);
    } else {
      spaces_.moving.settle(region, stayers_);
    }
  });
}

void YoungCollection::poison_departed(RegionIndex region) const {
  walk(spaces_.regions.span_of(region), [&](const Object* object) {
    if (!spaces_.marks.is_marked(object->start())) spaces_.poison.apply(object->extent());
  });
}

}  // namespace tenure::internal
