#include "concurrent/cycle.hpp"

#include <algorithm>
#include <utility>

#include "concurrent/marking_check.hpp"
#include "policy/pause_goal.hpp"
#include "roots/root_set.hpp"
#include "threads/stack_cards.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t items_per_batch = 256;
constexpr std::size_t most_waiting_roots = 128;
constexpr std::size_t stack_bytes_per_pause = 128 * kib;  // for a goal of one millisecond

// Of the runway. The rest is for ending the marking, and in case there is more to mark than expected.
constexpr float share_for_marking = 0.7F;

bool is_past(os::Deadline deadline) { return deadline != os::no_deadline && os::Clock::now() >= deadline; }

std::size_t root_batch_count() {
  return RootSet::get().batch_count(RootKind::strong) + RootSet::get().batch_count(RootKind::pinning);
}

}  // namespace

Cycle::Cycle(const Settings& settings, Space& space, Collector& collector)
    : settings_(settings), space_(space), collector_(collector) {}

void Cycle::begin(std::int64_t oldest_kept_timestamp, std::size_t expected_bytes) {
  TENURE_ASSERT(stage_ == Stage::idle && World::get().is_stopped());
  stage_ = Stage::marking;
  space_.set_marking(OldMarking::running);
  expected_bytes_ = std::max<std::size_t>(expected_bytes, 1);
  failed_endings_ = 0;
  has_gone_round_roots_ = false;
  root_batches_visited_ = 0;
  stack_cards_brought_up_ = 0;
  stats = {};
  marker_.begin(oldest_kept_timestamp);
  RootSet::get().unmark_all_cells();
}

void Cycle::advance(os::Deadline deadline, bool may_doom) {
  if (stage_ == Stage::sweeping) {
    while (may_doom && sweeper_.doom_batch() && !is_past(deadline)) {
    }
    if (sweeper_.is_done()) stage_ = Stage::idle;
    return publish();
  }

  const bool has_caught_up = !marker_.has_work_beside_program();
  if (stage_ == Stage::marking) {
    for (const RegionCards& cards : collector_.taken_cards()) marker_.rescan(cards);
    take_stack_roots();
    if (!bring_up_stacks() || !has_caught_up) return publish();
  }
  collector_.finder().begin(space_.young_regions());
  marker_.enter_pause(doubts());
  if (stage_ == Stage::marking) try_to_end_marking(deadline);
  if (stage_ != Stage::marking) settle_references(deadline);
  marker_.leave_pause();
  collector_.finder().end(space_.young_regions());
  if (stage_ == Stage::sweeping) begin_sweeping();
  publish();
}

bool Cycle::give_way() {
  if (stage_ == Stage::idle) return false;
  const bool had_marked = has_marked();
  if (had_marked && stage_ != Stage::sweeping) {
    collector_.finder().begin(space_.young_regions());
    while (stage_ == Stage::clearing && clear_batch()) {
    }
    collector_.finder().end(space_.young_regions());
    store_relaxed(tenure_heap.has_dead_to_clear, false);
    // As roots of the full collection they would keep what has died since. It selects them again.
    collector_.references().old_finalizables.take_all(selected_);
    space_.is_reviving = false;
  }
  marker_.clear();
  sweeper_.clear();
  weak_.guarded.clear();
  weak_.unguarded.clear();
  weak_.phantoms.clear();
  space_.reached.table.clear(space_.regions.used_span());
  space_.set_marking(OldMarking::none);
  failed_endings_ = 0;
  stage_ = Stage::idle;
  publish();
  return had_marked;
}

bool Cycle::sweep_in_pause() {
  if (stage_ != Stage::sweeping || (!sweeper_.sweep_batch() && !sweeper_.doom_batch())) return false;
  publish();
  return true;
}

void Cycle::trim_to(TrimTarget target) {
  sweeper_.trim_to(target);
  publish();
}

// ---- Beside the program ----

bool Cycle::work_batch() {
  if (stage_ == Stage::marking) return marker_.mark_batch();
  if (stage_ != Stage::sweeping) return false;
  marker_.release_memory();
  return sweeper_.sweep_batch();
}

void Cycle::publish() {
  const float marked = static_cast<float>(marker_.marked_bytes()) / static_cast<float>(expected_bytes_);
  progress_.store(
      stage_ == Stage::sweeping ? sweeper_.progress() : share_for_marking * std::min(marked, 1.0F),
      std::memory_order_relaxed);
  has_own_work_.store(stage_ == Stage::marking
                          ? marker_.has_own_work()
                          : stage_ == Stage::sweeping && sweeper_.has_work_beside_program(),
                      std::memory_order_relaxed);
}

// ---- The end of marking ----

// What threads are working on is likely to die before the marking ends, so a few Roots can wait for that.
void Cycle::take_stack_roots() {
  std::size_t waiting = 0;
  collector_.pins().for_each_rooted([&](const Object* object, Address place) {
    if (!space_.is_unreached(address_of(object->payload()))) return;
    ++waiting <= most_waiting_roots ? stack_cards.dirty(place)
                                    : marker_.keep({address_of(object->payload())});
  });
}

// Has the next young collection scan another share of what it would skip. True once it has seen all.
bool Cycle::bring_up_stacks() {
  const std::size_t skipped = collector_.pins().skipped_bytes();
  if (skipped == 0) stack_cards_brought_up_ = StackCards::count;
  const std::size_t rest = StackCards::count - stack_cards_brought_up_;
  if (rest == 0) return true;
  const std::size_t bytes = PauseGoal(settings_).scale(stack_bytes_per_pause);
  const std::size_t share =
      std::min(std::max(StackCards::count * bytes / skipped, StackCards::count / 256), rest);
  stack_cards.dirty_in_turn(stack_cards_brought_up_, share);
  stack_cards_brought_up_ += share;
  return false;
}

void Cycle::try_to_end_marking(os::Deadline deadline) {
  Pins& pins = collector_.pins();
  const std::size_t marked_before = marker_.marked_bytes();
  pins.find(CollectionKind::young, false);
  bool has_ended = mark_from_roots(deadline) && mark_until(deadline);
  if (has_ended && settings_.options.verify_heap && World::get().is_quiet()) verify_marking(space_, pins);
  has_ended &= mark_from_stirred_threads(deadline);
  if (has_ended) {
    clear_what_cannot_wait();
    old_bytes_when_marked_ = space_.usage.old.used;
    space_.set_marking(OldMarking::complete);
    stage_ = Stage::clearing;
    next_item_ = 0;
    store_relaxed(tenure_heap.has_dead_to_clear, true);
  }
  // The first round of the roots, or much work that one has brought to light, is no sign of too short a
  // pause.
  const bool has_gone_round = root_batches_visited_ >= root_batch_count();
  const bool was_nearly_done = std::exchange(has_gone_round_roots_, has_gone_round) &&
                               marker_.marked_bytes() - marked_before <= space_.usage.eden.capacity;
  failed_endings_ = !has_ended && was_nearly_done ? failed_endings_ + 1 : 0;
  pins.release();
  pins.remember_stores_to_come();
}

// Once round the tables, from where the last pause left off. False if the deadline came first.
bool Cycle::mark_root_cells(os::Deadline deadline) {
  RootSet& roots = RootSet::get();
  const std::size_t strong = roots.batch_count(RootKind::strong);
  const std::size_t count = root_batch_count();
  const auto visit = [&](Slot slot) { marker_.visit(slot); };
  for (std::size_t done = 0; done < count; ++done) {
    const std::size_t batch = root_batches_visited_++ % count;
    const bool had_any = batch < strong ? roots.mark_cells_in(RootKind::strong, batch, visit)
                                        : roots.mark_cells_in(RootKind::pinning, batch - strong, visit);
    if (had_any && is_past(deadline)) return false;
  }
  return true;
}

// False if the deadline came first.
bool Cycle::mark_from_roots(os::Deadline deadline) {
  for (const Object* object : collector_.pins().owned()) marker_.keep({address_of(object->payload())});
  if (!mark_root_cells(deadline)) return false;
  RootSet::get().trace_sources_and_pending(marker_);
  space_.for_each_survivor([&](const Object* object) { marker_.scan_survivor(object); });
  return true;
}

bool Cycle::mark_until(os::Deadline deadline) {
  while (marker_.mark_batch() && !is_past(deadline)) {
  }
  return marker_.is_done();
}

// Step C5 of threads/world.hpp. It also makes up for what a doubted slot has hidden, so no pause may leave it
// out.
bool Cycle::mark_from_stirred_threads(os::Deadline deadline) {
  Pins& pins = collector_.pins();
  while (World::get().confirm()) {
    pins.find_again(marker_);
    if (pins.owned().empty()) break;
    for (const Object* object : pins.owned()) marker_.keep({address_of(object->payload())});
    if (!mark_until(deadline)) return false;
  }
  return true;
}

// Stacks and survivors will have changed by the next pause, and a runtime's weak slots have no barrier.
void Cycle::clear_what_cannot_wait() {
  WeakClearer weak = clearer();
  weak.clear_on_stacks(collector_.pins());
  RootSet::get().trace_sources(weak);
  space_.for_each_survivor([&](const Object* object) { weak.clear_in(object, whole_object); });
  while (!weak_.unguarded.empty()) weak.clear_on(weak_.unguarded.take());
  marker_.stop_discovering();
  mark_from_stirred_threads(os::no_deadline);  // one may have read such a slot just before
}

// ---- References, in Java's order ----

void Cycle::settle_references(os::Deadline deadline) {
  do {
    if (stage_ == Stage::clearing && !clear_batch()) {
      store_relaxed(tenure_heap.has_dead_to_clear, false);
      next_item_ = 0;
      stage_ = Stage::selecting;
    }
    if (stage_ == Stage::selecting && !select_batch()) stage_ = Stage::reviving;
    if (stage_ == Stage::reviving && !marker_.mark_batch()) stage_ = Stage::notifying;
    if (stage_ == Stage::notifying && !notify_batch()) {
      collector_.references().notifications.to_finalize.take_all(selected_);
      stage_ = Stage::sweeping;
    }
  } while (stage_ != Stage::sweeping && !is_past(deadline));
  space_.is_reviving = stage_ == Stage::reviving;
}

bool Cycle::clear_batch() {
  const RootSet& roots = RootSet::get();
  WeakClearer weak = clearer();
  if (!weak_.guarded.empty()) {
    weak.clear_on(weak_.guarded.take());
  } else if (next_item_ < roots.batch_count(RootKind::weak)) {
    roots.for_each_cell_in(RootKind::weak, next_item_++, CollectionKind::full,
                           [&](Slot slot) { weak.visit_weak(slot); });
  } else {
    return false;
  }
  return true;
}

// Nothing is marked before the next stage, so that one finalizable object cannot save another.
bool Cycle::select_batch() {
  os::MappedVector<void*>& objects = collector_.references().old_finalizables;
  for (std::size_t count = 0; count < items_per_batch && next_item_ < objects.size(); ++count) {
    ++stats.finalizable.discovered;
    void* const object = objects[next_item_];
    if (!space_.is_unreached(address_of(object))) {
      ++next_item_;
      continue;
    }
    objects[next_item_] = objects.back();
    objects.pop_back();
    selected_.push_back(object);
    marker_.keep({address_of(object)});
    ++stats.finalizable.cleared;
  }
  return next_item_ < objects.size();
}

bool Cycle::notify_batch() {
  WeakClearer weak = clearer();
  for (std::size_t count = 0; count < items_per_batch && !weak_.phantoms.empty(); ++count)
    weak.clear_phantom(*weak_.phantoms.pop_back());
  return !weak_.phantoms.empty();
}

void Cycle::begin_sweeping() {
  std::size_t& used = space_.usage.old.used;
  used = marker_.marked_bytes() + (used - old_bytes_when_marked_);
  sweeper_.begin();
}

ObjectFinder* Cycle::doubts() const { return World::get().all_are_parked() ? nullptr : &collector_.finder(); }

WeakClearer Cycle::clearer() { return {space_, doubts(), collector_.references().notifications, stats}; }

}  // namespace tenure::internal
