#include "collect/collector.hpp"

#include <utility>

#include "collect/verifier.hpp"
#include "threads/world.hpp"

namespace tenure::internal {

Collector::Collector(const Settings& settings, Spaces& spaces, Sizing& sizing)
    : settings_(settings),
      spaces_(spaces),
      sizing_(sizing),
      parts_(settings, spaces),
      young_(parts_),
      full_(parts_),
      tenuring_threshold_(settings.max_tenuring_threshold) {}

bool Collector::collect_young(CollectionEvent& event, const SoftRetention& soft) {
  begin(event, CollectionKind::young, soft);
  HeapUsage& usage = spaces_.usage;
  const ScavengeResult result = young_.run({.tenuring_threshold = tenuring_threshold_,
                                            .survivor_bytes = sizing_.to_space(),
                                            .promoted_bytes = sizing_.promotion_room()},
                                           event.phases);
  tenure_heap.cards = spaces_.cards.barrier_table();
  usage.eden.used = result.stranded_bytes;
  usage.survivor.used = result.survivor_bytes;
  usage.old.used += result.promoted_bytes;
  note_survival(event, result.survivor_bytes + result.promoted_bytes + result.stranded_bytes);
  const bool old_has_room = sizing_.after_young(
      result.promoted_bytes, {.before = event.before.survivor.used, .still_alive = result.resurvived_bytes});

  event.promoted_bytes = result.promoted_bytes;
  event.promotion_failed = result.stranded_bytes != 0;
  event.survivor_bytes_by_age = result.survivor_bytes_by_age;
  event.desired_survivor_bytes = sizing_.to_space() * settings_.options.target_survivor_ratio / 100;
  tenuring_threshold_ = event.tenuring_threshold =
      internal::tenuring_threshold(event, settings_.max_tenuring_threshold);
  end(event);
  return old_has_room && !event.promotion_failed;
}

void Collector::collect_full(CollectionEvent& event, const Plan& request) {
  begin(event, CollectionKind::full, request.soft);
  HeapUsage& usage = spaces_.usage;
  const FullResult result = full_.run(
      request.effort == Effort::full ? Thoroughness::spare_dense_regions : Thoroughness::move_everything,
      event.phases);
  usage.old.used = result.live_bytes;
  usage.eden.used = usage.survivor.used = 0;
  note_survival(event, result.young_bytes);
  sizing_.after_full(request.old_bytes);

  // A program that asks for a collection is often about to idle, so its pages go back ahead of the steps.
  const bool is_explicit = event.cause == CollectionCause::explicit_request;
  spaces_.regions.trim_to(is_explicit ? sizing_.needed_total() : sizing_.total());
  if (sizing_.needed_total() < sizing_.total() / 2) {
    full_.discard_tables();
    spaces_.audit.plan_discard();
  }
  end(event);
}

Outcome Collector::collect(const Plan& plan, CollectionEvent& event) {
  TENURE_ASSERT(World::get().is_stopped());
  Outcome outcome{plan.effort};
  if (plan.effort == Effort::young) {
    outcome.old_has_room = collect_young(event, plan.soft);
  } else {
    collect_full(event, plan);
    RootSet::get().shrink();
  }
  outcome.kept_rationed_soft = parts_.references.kept_rationed_soft;
  outcome.refused_rationed_soft = parts_.references.refused_rationed_soft;
  return outcome;
}

void Collector::note_survival(const CollectionEvent& event, std::size_t survived) {
  const HeapUsage& before = event.before;
  if (event.cause == CollectionCause::allocation_failure && before.eden.used != 0) {
    const std::size_t live = spaces_.usage.used();
    sizing_.forecast().note_survival({.collected = before.eden.used + before.survivor.used,
                                      .survived = survived,
                                      .live = live,
                                      .free = subtract_or_zero(sizing_.total(), live)});
  }
}

void Collector::retire_allocators() {
  for (Mutator* mutator : World::get().mutators()) mutator->allocator.retire(LocalAllocator::Refund::yes);
}

void Collector::begin(CollectionEvent& event, CollectionKind kind, const SoftRetention& soft) {
  retire_allocators();  // an allocation that failed earlier in this pause may have claimed cells
  const bool reads_cards = kind == CollectionKind::young || settings_.options.verify_heap;
  if (std::exchange(cards_are_stale_, false) && reads_cards) {
    spaces_.moving.forget_old_gaps();  // promotion may fill only what has clean cards
    spaces_.regions.for_each([&](RegionIndex region, RegionKind region_kind) {
      if (region_kind != RegionKind::nursery) spaces_.cards.dirty(spaces_.regions.span_of(region));
    });
  }
  if (settings_.options.verify_heap) verify_heap(spaces_, "before a collection");
  parts_.references.begin(soft);
  event.kind = kind;
  event.before = spaces_.usage;
}

void Collector::end(CollectionEvent& event) {
  RootSet::get().forget_old_cells([&](const void* pointer) { return spaces_.is_young(pointer); });
  spaces_.audit.expire_notes(parts_.pins.unfinished());
  if (settings_.options.verify_heap) verify_heap(spaces_, "after a collection");
  event.after = spaces_.usage;
  event.references = parts_.references.stats;
  event.workers = parts_.workers.take_peak();
}

}  // namespace tenure::internal
